package io.millrace.runtime.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.kafka.Fetched;
import io.millrace.state.LogPosition;
import java.util.List;
import java.util.Map;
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
        assertThat(SPAN.objectionTo(replay.checkpoint(), LATE_MS))
                .as("after a crash now")
                .isPresent();

        replay.recount(new Fetched(LOG, records(0, 3, 4), new OffsetAndMetadata(5)));
        assertThat(replay.isDone()).isTrue();
        assertThat(replay.checkpoint()).isEqualTo(new LogPosition(4, SPAN.topicId(), LATE_MS));
    }

    @Test
    void aRowThatWasCleanedAwayWithItsTombstoneForcesARebuild() {
        Replay replay = replayed(null, LATE_MS, 0, 3);
        replay.recount(new Fetched(LOG, records(3), new OffsetAndMetadata(4)));
        assertThat(replay.phase()).isEqualTo(Replay.Phase.STALE);
    }

    @Test
    void straysAreRetractedOrLeftOnceEveryLogIsLevelWithTheCommit() {
        for (boolean standby : List.of(false, true)) {
            StrayPolicy policy = new StrayPolicy(standby, false);
            Replay one = committedUpToTwo(policy, 0);
            Replay other = committedUpToTwo(policy, 0);
            one.advance(records(0, 1), 2, 0);
            assertThat(policy.decideIfDue(0)).isEmpty();
            other.advance(records(0, 1), 2, 0);

            assertThat(policy.decideIfDue(0)).hasSize(2).allSatisfy(replay -> {
                assertThat(replay.phase()).isEqualTo(standby ? Replay.Phase.DONE : Replay.Phase.RETRACTING);
                assertThat(replay.checkpoint().nextOffset()).isEqualTo(2);
            });
        }
    }

    @Test
    void aGapInOneLogLetsTheStraysOfAllStand() {
        StrayPolicy policy = new StrayPolicy(false, false);
        Replay whole = committedUpToTwo(policy, 2);
        Replay compacted = committedUpToTwo(policy, 0);
        compacted.advance(records(1), 2, 0);

        assertThat(policy.decideIfDue(0)).containsExactly(whole, compacted).allMatch(replay -> replay.remaining() == 2);
        assertThat(compacted.checkpoint().nextOffset())
                .as("whoever takes over now must see the gap too")
                .isZero();
        compacted.advance(records(2), 3, 0);
        assertThat(compacted.checkpoint().nextOffset()).isEqualTo(3);
    }

    @Test
    void straysThatOneStoreHasTakenInLetThoseOfAllStand() {
        for (boolean fresh : List.of(false, true)) {
            StrayPolicy policy = new StrayPolicy(false, fresh);
            committedUpToTwo(policy, 4);
            Replay behind = committedUpToTwo(policy, 2);

            assertThat(policy.decideIfDue(0)).containsExactly(behind);
            assertThat(behind.remaining()).isEqualTo(2);
        }
    }

    @Test
    void aGapCountsInLaterRoundsUntilOneHasReachedItsEnd() {
        Replay compacted = replayed(null, 0, 0, 3);
        Replay cutShort = committedUpToTwo(new StrayPolicy(true, false), 2);
        cutShort.follows(compacted);
        Replay complete = replayed(null, 0, 0, 1, 2, 3);
        complete.follows(compacted);
        StrayPolicy policy = new StrayPolicy(false, false);
        Replay retracted = committedUpToTwo(policy, 2);
        policy.decideIfDue(0);
        retracted.retracted(4);

        Map.of(compacted, true, cutShort, true, complete, false, retracted, false)
                .forEach((before, counts) -> {
                    Replay next = committedUpToTwo(new StrayPolicy(true, false), 2);
                    next.follows(before);
                    assertThat(next.hasGapBeforeStrays()).isEqualTo(counts);
                });
    }

    @Test
    void freshStraysAreRetractedInSpiteOfAGap() {
        StrayPolicy policy = new StrayPolicy(false, true);
        Replay compacted = committedUpToTwo(policy, 0);
        compacted.advance(records(1), 2, 0);
        policy.decideIfDue(0);

        assertThat(compacted.phase()).isEqualTo(Replay.Phase.RETRACTING);
    }

    private static Replay committedUpToTwo(StrayPolicy policy, long checkpoint) {
        Replay replay = new Replay(LOG, SPAN, 0, new LogPosition(checkpoint, SPAN.topicId(), 0), List.of(), null);
        policy.watch(replay, 2);
        return replay;
    }

    @Test
    void rowsFromAnEarlierRunCannotBeVouchedFor() {
        assertThat(replayed(new LogPosition(1, SPAN.topicId(), 0), LATE_MS, 3).phase())
                .isEqualTo(Replay.Phase.STALE);
    }
}
