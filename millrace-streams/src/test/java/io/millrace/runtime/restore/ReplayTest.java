package io.millrace.runtime.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.kafka.Fetched;
import io.millrace.state.LogPosition;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class ReplayTest {
    private static final TopicPartition LOG = new TopicPartition("log", 0);
    private static final LogSpan SPAN = new LogSpan(new Uuid(7, 7), 0, 4, 1_000);
    private static final long LATE_MS = 1_001;

    private static List<ConsumerRecord<byte[], byte[]>> records(long... offsets) {
        return LongStream.of(offsets)
                .mapToObj(offset -> new ConsumerRecord<>("log", 0, offset, new byte[0], new byte[0]))
                .toList();
    }

    private static Replay replayed(LogPosition from, long nowMs, long... offsets) {
        Replay replay = new Replay(LOG, SPAN, 0, from, List.of(), null);
        replay.advance(records(offsets), 4, nowMs);
        return replay;
    }

    @Test
    void aReplayThatIsInTimeOrMeetsNoGapIsDone() {
        assertThat(replayed(null, 1_000, 0, 3).isDone()).isTrue();
        assertThat(replayed(null, LATE_MS, 0, 1, 2, 3).isDone()).isTrue();
    }

    @Test
    void aLateReplayStandsIfAllThatItReadIsStillInTheLog() {
        Replay replay = replayed(null, LATE_MS, 0, 3);
        assertThat(replay.phase()).isEqualTo(Replay.Phase.RECOUNTING);
        assertThat(replay.position()).isZero();
        assertThat(SPAN.objectionTo(replay.reached(), true, LATE_MS))
                .as("after a crash now")
                .isPresent();

        replay.recount(new Fetched(LOG, records(0, 3, 4), new OffsetAndMetadata(5)));
        assertThat(replay.isDone()).isTrue();
        assertThat(replay.reached()).isEqualTo(new LogPosition(4, SPAN.topicId(), LATE_MS));
    }

    @Test
    void aRowThatWasCleanedAwayWithItsTombstoneForcesARebuild() {
        Replay replay = replayed(null, LATE_MS, 0, 3);
        replay.recount(new Fetched(LOG, records(3), new OffsetAndMetadata(4)));
        assertThat(replay.phase()).isEqualTo(Replay.Phase.STALE);
    }

    @Test
    void rowsFromAnEarlierRunCannotBeVouchedFor() {
        assertThat(replayed(new LogPosition(1, SPAN.topicId(), 0), LATE_MS, 3).phase())
                .isEqualTo(Replay.Phase.STALE);
    }

    @Test
    void aLateReplayOfNothingButAMarkerIsDone() {
        assertThat(replayed(new LogPosition(3, SPAN.topicId(), 0), LATE_MS).isDone())
                .isTrue();
    }

    @Test
    void stateThatWasAwayForLongStandsIfTheLogHasNoGaps() {
        LogPosition old = new LogPosition(1, SPAN.topicId(), 0);

        assertThat(SPAN.objectionTo(old, true, LATE_MS)).isEmpty();
        assertThat(replayed(old, LATE_MS, 1, 2, 3).isDone()).isTrue();
    }

    @Test
    void aGapIsNotForgottenIfTheReplayIsCutShort() {
        Replay replay = new Replay(LOG, SPAN, 0, null, List.of(), null);
        replay.advance(records(0, 2), 3, LATE_MS);

        assertThat(SPAN.objectionTo(replay.reached(), true, LATE_MS)).isPresent();
    }

    @Test
    void filesOutliveTheStartOfAnInputTopicButNotOfAChangelog() {
        LogSpan cut = new LogSpan(SPAN.topicId(), 2, 4, 1_000);
        LogPosition old = new LogPosition(1, SPAN.topicId(), 0);

        assertThat(cut.objectionTo(old, true, LATE_MS)).isPresent();
        assertThat(cut.objectionTo(old, false, LATE_MS)).isEmpty();
        assertThat(new Replay(LOG, cut, 0, old, List.of(), null).position()).isEqualTo(2);
    }
}
