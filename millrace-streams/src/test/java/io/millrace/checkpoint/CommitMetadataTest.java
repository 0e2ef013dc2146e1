package io.millrace.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.time.NameHash;
import io.millrace.time.TaskTimes;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class CommitMetadataTest {
    private static final TopicPartition INPUT = new TopicPartition("in", 0);
    private static final TaskCheckpoint CHECKPOINT = new TaskCheckpoint(
            new TaskProgress(
                    Map.of(INPUT, new InputPosition(3, Optional.of(2), 7, 6)),
                    TaskTimes.of(Map.of(NameHash.of("counts"), new TaskTimes.Clock(4, 6)), Map.of()),
                    Map.of("counts", 4L)),
            Map.of(),
            Map.of(),
            9);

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
    void aCommitHoldsWhatKafkaStreamsNeedsAndASignature() {
        OffsetAndMetadata commit = commit(CommitMetadata.Detail.USUAL);
        assertThat(CommitMetadata.decode(commit.metadata()))
                .isEqualTo(new CommitMetadata(7, Map.of("counts", 4L, "~o2", 3L)));
        assertThat(CommitMetadata.checkpointIn(INPUT, commit)).isEmpty();
        assertThat(CommitMetadata.isFromKafkaStreams(commit)).isFalse();
        assertThat(CommitMetadata.isFromKafkaStreams(new OffsetAndMetadata(4, commit.metadata())))
                .isTrue();
        assertThat(CommitMetadata.isFromKafkaStreams(new OffsetAndMetadata(4, "reset by hand!")))
                .isFalse();
    }

    @Test
    void itCanCarryTheCheckpointOrNothingButThePartitionsTime() {
        assertThat(CommitMetadata.checkpointIn(INPUT, commit(CommitMetadata.Detail.WITH_CHECKPOINT)))
                .contains(CHECKPOINT);
        assertThat(commit(CommitMetadata.Detail.PARTITION_TIME).metadata()).isEqualTo(base64("01 0000000000000007"));
    }

    @Test
    void theEntriesOfTheFirstReleaseAreACheckpoint() {
        // That release named an entry by characters 2 to 9 of the Base64 of the low half of a name's UUID.
        String hash = Base64.getEncoder()
                .encodeToString(ByteBuffer.allocate(8)
                        .putLong(UUID.nameUUIDFromBytes("counts".getBytes(StandardCharsets.UTF_8))
                                .getLeastSignificantBits())
                        .array())
                .substring(2, 10);
        Map<String, Long> entries = Map.of(
                "~o1",
                3L,
                "~t1",
                6L,
                "~p1",
                2L,
                "~w1",
                99L,
                "counts",
                4L,
                "~c1" + hash,
                4L,
                "~s1" + hash,
                6L,
                "~k1" + hash,
                1L,
                "~m1" + hash,
                5L,
                "~d1" + hash,
                8L);
        NameHash name = NameHash.of("counts");
        assertThat(CommitMetadata.checkpointIn(
                        INPUT, new OffsetAndMetadata(3, new CommitMetadata(7, entries).encode())))
                .contains(new TaskCheckpoint(
                        new TaskProgress(
                                Map.of(INPUT, new InputPosition(3, Optional.empty(), 7, 6)),
                                TaskTimes.of(Map.of(name, new TaskTimes.Clock(4, 6)), Map.of(name, 1L)),
                                Map.of("counts", 4L)),
                        Map.of(),
                        Map.of("in", 2),
                        TaskCheckpoint.NO_TOPIC_IDS));
    }

    private static OffsetAndMetadata commit(CommitMetadata.Detail detail) {
        return CommitMetadata.offsetsOf(CHECKPOINT, detail).get(INPUT);
    }

    private static String base64(String hex) {
        return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hex.replace(" ", "")));
    }
}
