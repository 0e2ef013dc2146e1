package io.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.Writer;
import io.millrace.simulation.cluster.Partial;
import io.millrace.simulation.cluster.Timeline;
import io.millrace.task.Outbox;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Races that seeds have found, each brought about on purpose. */
class RacesTest {
    @Test
    void aThreadThatIsExpelledWhileItAwaitsItsOutputLeavesTheChangelogAlone() {
        Timeline time = new Timeline(1);
        Setup setup = new Setup(
                Workload.COUNT, false, Setup.Storage.MEMORY, 1, 2, true, Set.of(), Map.of("commit.interval.ms", 100));
        AtomicInteger stalls = new AtomicInteger();
        Seams stalling = new Seams() {
            @Override
            public Writer wrap(Writer writer) {
                return Partial.over(Writer.class, writer, new StallsAfterOutput(writer, () -> {
                    if (time.nowMs() > Timeline.START_MS + 1_000 && stalls.getAndIncrement() == 0) {
                        time.runFor(4 * Setup.MAX_POLL_MS);
                    }
                }));
            }
        };

        Simulation.Result result = Simulation.run(1, time, setup, stalling);

        assertThat(time.trace()).anyMatch(line -> line.contains("finds that it has lost"));
        assertThat(result.tally()).doesNotContainKey(Simulation.OVERWRITTEN);
        assertThat(result.failure()).isEmpty();
    }

    @Test
    void aChangelogThatIsAheadOfTheOffsetsExpiresNoWindowThatTheReplayNeeds() {
        Setup setup = new Setup(
                Workload.FINAL_WINDOWS,
                false,
                Setup.Storage.MEMORY,
                1,
                1,
                true,
                Set.of(),
                Map.of("commit.interval.ms", 500));
        AtomicInteger commits = new AtomicInteger();
        Seams failing = new Seams() {
            @Override
            public Writer wrap(Writer writer) {
                return Partial.over(Writer.class, writer, new FailsAfterEverySecondChangelog(writer, commits));
            }
        };

        Simulation.Result result = Simulation.run(1, new Timeline(1), setup, failing);

        assertThat(commits).hasValueGreaterThan(4);
        assertThat(result.failure()).isEmpty();
    }

    // In these runs a member misses a generation in which another has its partitions, and then has them revoked.
    @ParameterizedTest
    @ValueSource(longs = {2506, 21970, 24306, 25802})
    void aMemberThatMissedAGenerationCommitsNothingOnRevocation(long seed) {
        assertThat(Simulation.run(seed, setup -> setup, Seams.UNTOUCHED).failure())
                .isEmpty();
    }

    // In this run the disk fails while an idle task's rows are written to make room for another's.
    @Test
    void storesWhoseDiskHasFailedAreOpenedAfreshByTheNextThread() {
        Simulation.Result result = Simulation.run(48402, setup -> setup, Seams.UNTOUCHED);

        assertThat(result.tally()).containsKey("thread replaced");
        assertThat(result.failure()).isEmpty();
    }

    static final class FailsAfterEverySecondChangelog {
        private final Writer writer;
        private final AtomicInteger commits;
        private boolean hasLogged;

        FailsAfterEverySecondChangelog(Writer writer, AtomicInteger commits) {
            this.writer = writer;
            this.commits = commits;
        }

        public void sendChangelog(ProducerRecord<byte[], byte[]> record) {
            hasLogged |= record.value() != null;
            writer.sendChangelog(record);
        }

        public void flush() {
            writer.flush();
            if (hasLogged) {
                hasLogged = false;
                // Corrections count too, and a commit with several stages could otherwise never succeed.
                if (commits.incrementAndGet() % 2 == 0 && commits.get() <= 12) {
                    throw new RecoverableException(
                            RecoverableException.Kind.ABORTED, "The acknowledgement was lost.", new TimeoutException());
                }
            }
        }
    }

    static final class StallsAfterOutput {
        private final Writer writer;
        private final Runnable stall;
        private boolean hasOutput;

        StallsAfterOutput(Writer writer, Runnable stall) {
            this.writer = writer;
            this.stall = stall;
        }

        public void send(ProducerRecord<byte[], byte[]> record, Outbox.SendFailureHandler onFailure) {
            hasOutput = true;
            writer.send(record, onFailure);
        }

        public void flush() {
            writer.flush();
            if (hasOutput) {
                hasOutput = false;
                stall.run();
            }
        }
    }
}
