package io.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Guarantee;
import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.Writer;
import io.millrace.plan.Plan;
import io.millrace.simulation.cluster.Partial;
import io.millrace.simulation.cluster.Timeline;
import io.millrace.state.TaskState;
import io.millrace.task.Outbox;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.junit.jupiter.api.Test;

/** Races and failures, each brought about on purpose. */
class RacesTest {
    private static Setup calm(Workload workload, Guarantee guarantee, int instances, Set<Fault> faults) {
        return new Setup(
                workload,
                guarantee,
                Setup.Storage.MEMORY,
                1,
                instances,
                true,
                faults,
                Map.of("commit.interval.ms", 100));
    }

    @Test
    void aThreadThatIsExpelledWhileItAwaitsItsOutputLeavesTheChangelogAloneEvenWithoutTransactions() {
        Timeline time = new Timeline(1);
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
        Simulation.Result result = Simulation.run(
                1, time, calm(Workload.COUNT, Guarantee.EXACT_STATE, 2, Set.of(Fault.NO_TRANSACTIONS)), stalling);

        assertThat(time.trace()).anyMatch(line -> line.contains("finds that it has lost"));
        assertThat(result.tally()).doesNotContainKey(Simulation.OVERWRITTEN);
        assertThat(result.failure()).isEmpty();
    }

    @Test
    void aChangelogThatIsAheadOfTheOffsetsExpiresNoWindowThatTheReplayNeeds() {
        AtomicInteger commits = new AtomicInteger();
        Seams failing = new Seams() {
            @Override
            public Writer wrap(Writer writer) {
                return Partial.over(Writer.class, writer, new FailsAfterEverySecondChangelog(writer, commits));
            }
        };
        Setup setup = calm(Workload.FINAL_WINDOWS, Guarantee.AT_LEAST_ONCE, 1, Set.of(Fault.NO_TRANSACTIONS))
                .with(Map.of("commit.interval.ms", 500));
        Simulation.Result result = Simulation.run(1, new Timeline(1), setup, failing);

        assertThat(commits).hasValueGreaterThan(4);
        assertThat(result.failure()).isEmpty();
    }

    @Test
    void aSealIsSentAgainAfterItsTransactionalIdHasExpiredAndNothingIsProcessedTwice() {
        Timeline time = new Timeline(1);
        Simulation.Result result = Simulation.run(
                1, time, calm(Workload.COUNT, Guarantee.EXACT_STATE, 1, Set.of(Fault.EXPIRED_IDS)), Seams.UNTOUCHED);

        assertThat(result.failure()).isEmpty();
        assertThat(time.trace()).anyMatch(line -> line.contains("its transactional id has expired"));
        assertThat(result.tally().get(Run.PROCESSED)).isEqualTo(result.tally().get(OrderedFeed.SENT));
    }

    @Test
    void storesWhoseDiskHasFailedAreOpenedAfreshByTheNextThread() {
        List<Simulation.Result> results = LongStream.range(0, 10)
                .mapToObj(seed -> Simulation.run(
                        seed,
                        new Timeline(seed),
                        new Setup(
                                Workload.COUNT,
                                Guarantee.EXACT_STATE,
                                Setup.Storage.ROCKSDB,
                                3,
                                1,
                                true,
                                Set.of(Fault.FAILING_DISK),
                                Map.of("commit.interval.ms", 100, "millrace.state.heap.bytes", 1)),
                        Seams.UNTOUCHED))
                .toList();

        assertThat(results)
                .anyMatch(result -> result.tally().containsKey("thread replaced"))
                .allMatch(result -> result.failure().isEmpty());
    }

    @Test
    void aRestoreThatFailsCostsTheOtherTasksNoRecordOfTheSamePoll() {
        Setup setup = new Setup(
                Workload.BASKETS,
                Guarantee.EXACT_STATE,
                Setup.Storage.MEMORY,
                3,
                1,
                true,
                Set.of(Fault.CRASH),
                Map.of("commit.interval.ms", 100));
        AtomicInteger restores = new AtomicInteger();
        Seams failing = new Seams() {
            @Override
            public TaskState wrap(TaskState state) {
                return Partial.over(TaskState.class, state, new FailsEveryFourthRestore(state, restores));
            }

            @Override
            public boolean failsLikeADisk() {
                return true;
            }
        };

        assertThat(LongStream.range(0, 100)
                        .mapToObj(seed -> Simulation.run(seed, new Timeline(seed), setup, failing)
                                .failure()))
                .allMatch(Optional::isEmpty);
        assertThat(restores).hasValueGreaterThan(100);
    }

    record FailsEveryFourthRestore(TaskState state, AtomicInteger restores) {
        public void restore(TopicPartition log, List<ConsumerRecord<byte[], byte[]>> records) {
            if (restores.incrementAndGet() % 4 == 0) {
                throw new ProcessorStateException("The disk is full.");
            }
            state.restore(log, records);
        }
    }

    static final class FailsAfterEverySecondChangelog {
        private final Writer writer;
        private final AtomicInteger commits;
        private boolean hasLogged;

        FailsAfterEverySecondChangelog(Writer writer, AtomicInteger commits) {
            this.writer = writer;
            this.commits = commits;
        }

        public void sendSealed(ProducerRecord<byte[], byte[]> record, Outbox.SendFailureHandler onFailure) {
            hasLogged |= record.value() != null && !record.topic().endsWith(Plan.CHECKPOINT_TOPIC_SUFFIX);
            writer.sendSealed(record, onFailure);
        }

        public void flush() {
            writer.flush();
            if (hasLogged) {
                hasLogged = false;
                if (commits.incrementAndGet() % 2 == 0) {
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
