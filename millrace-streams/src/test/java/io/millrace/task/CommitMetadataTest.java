package io.millrace.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.time.EventClock;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

class CommitMetadataTest {
    @Test
    void writesTheBytesOfKafkaStreams() {
        assertThat(new CommitMetadata(5, Map.of()).encode()).isEqualTo("AgAAAAAAAAAF");
        assertThat(new CommitMetadata(0x3000, Map.of("z", 5L)).encode())
                .isEqualTo(base64("02 0000000000003000 00000001 00000001 7a 0000000000000005"));
    }

    @Test
    void readsBothVersions() {
        CommitMetadata metadata = new CommitMetadata(7, Map.of("zählung", 5L, "b", -1L));
        assertThat(CommitMetadata.decode(metadata.encode())).isEqualTo(metadata);
        assertThat(CommitMetadata.decode(base64("01 0000000000000009"))).isEqualTo(new CommitMetadata(9, Map.of()));
    }

    @Test
    void whatOthersCommittedCountsAsNone() {
        for (String text : List.of(
                "", "reset by hand!", base64("09 0000000000000009"), base64("02 0000000000000009 00000001 7fffffff"))) {
            assertThat(CommitMetadata.decode(text)).isEqualTo(CommitMetadata.NONE);
        }
    }

    @Test
    void clocksResumeFromACommitAndForeignEntriesAreKept() {
        Progress before = new Progress();
        before.resume(Map.of("theirs", 3L));
        before.clock("counts").observe(42);

        Progress after = new Progress();
        after.resume(before.snapshot());

        assertThat(after.clock("counts").nowMs()).isEqualTo(42);
        assertThat(after.clock("sums").nowMs()).isEqualTo(EventClock.UNKNOWN);
        assertThat(after.snapshot()).containsEntry("theirs", 3L);
    }

    @Test
    void manyClocksStayWithinWhatABrokerAccepts() {
        Progress progress = new Progress();
        IntStream.range(0, 1000)
                .forEach(store -> progress.clock("store-" + store).observe(store));
        assertThat(new CommitMetadata(1, progress.snapshot()).encode().length()).isBetween(3700, 3760);
    }

    @Test
    void anAmendedCommitTakesTheFirstChoiceThatFits() {
        OffsetAndMetadata commit = new CommitMetadata(7, Map.of("old", 1L)).at(3, Optional.of(2));
        String longest = "x".repeat(3032);
        Map<String, Long> tooLarge = Map.of(longest + "x", 5L);

        OffsetAndMetadata full = CommitMetadata.amend(
                commit, "old"::equals, List.of(tooLarge, Map.of(longest, 5L), Map.of("small", 5L)));

        assertThat(full).isEqualTo(new CommitMetadata(7, Map.of(longest, 5L)).at(3, Optional.of(2)));
        assertThat(full.metadata()).hasSize(4096);
        assertThat(CommitMetadata.amend(commit, "old"::equals, List.of(tooLarge)))
                .isEqualTo(new CommitMetadata(7, Map.of()).at(3, Optional.of(2)));
    }

    @Test
    void onlyACommitOfKafkaStreamsStaysForeignWhenAmended() {
        OffsetAndMetadata theirs = new OffsetAndMetadata(3, new CommitMetadata(7, Map.of()).encode());
        OffsetAndMetadata reset = new OffsetAndMetadata(3, "reset by hand!");
        List<Map<String, Long>> mark = List.of(Map.of("mark", 1L));

        assertThat(CommitMetadata.isFromKafkaStreams(CommitMetadata.amend(theirs, name -> false, mark)))
                .isTrue();
        assertThat(CommitMetadata.isFromKafkaStreams(CommitMetadata.amend(reset, name -> false, mark)))
                .isFalse();
        assertThat(CommitMetadata.amend(reset, name -> true, List.of())).isEqualTo(reset);
    }

    private static String base64(String hex) {
        return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hex.replace(" ", "")));
    }
}
