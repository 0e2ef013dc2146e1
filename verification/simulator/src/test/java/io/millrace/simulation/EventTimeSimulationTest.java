package io.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.simulation.cluster.Partial;
import io.millrace.simulation.flow.Audit;
import io.millrace.simulation.flow.Input;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Generated topologies give the results of a batch computation, and do not once a rule of watermarks is broken. */
class EventTimeSimulationTest {
    private static final int SEEDS = 120;
    private static final int MAX_SEEDS = 3_000;

    /** In this run a frozen process wakes after its task's next owner has purged records that it had yet to read. */
    @Test
    void anExpelledThreadClosesNoWindowThatLacksPurgedRecords() {
        assertThat(Simulation.runInEventTime(3993, UnaryOperator.identity(), Seams.UNTOUCHED)
                        .failure())
                .isEmpty();
    }

    @Test
    void finalResultsAreThoseOfABatchAndAllCome() {
        Set<String> seen = new HashSet<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            Simulation.Result result = Simulation.runInEventTime(seed, UnaryOperator.identity(), Seams.UNTOUCHED);
            assertThat(result.failure())
                    .withFailMessage(() -> result.report(Simulation.SHOWN_LINES))
                    .isEmpty();
            seen.addAll(result.tally().keySet());
        }
        assertThat(seen)
                .contains(
                        "Merge",
                        "Lookup",
                        "Join INNER",
                        "Join LEFT",
                        "Join OUTER",
                        "OwnTopic",
                        "Processor that passes on",
                        "Processor that changes timestamps",
                        "TableJoin re-keyed",
                        "TableJoin versioned re-keyed",
                        "Windowing TUMBLING PUNCTUATED",
                        TimeFeed.REWOUND);
        assertThat(seen)
                .containsAll(Stream.of(Input.Trouble.values())
                        .map(Input.Trouble::name)
                        .toList());
        assertThat(seen).anyMatch(what -> what.startsWith("Cogroup"));
        assertThat(seen).filteredOn(what -> what.startsWith("Windowing")).hasSize(4 * 3 + 1);
    }

    /** The audit does not know that the user has asked for time to follow the wall clock. */
    @Test
    void losingWhatKafkaStreamsCountsIsFound() {
        assertThat(failures(setup -> setup.with(Map.of("millrace.idle.advance.ms", 500)), UnaryOperator.identity())
                        .filter(failure -> failure.contains(Audit.PEER_COUNTS))
                        .findFirst())
                .isPresent();
    }

    @Test
    void waitingForASilentPartitionWithoutABoundIsFound() {
        assertThat(failures(setup -> setup.with(Map.of("max.task.idle.ms", 3_600_000)), UnaryOperator.identity())
                        .filter(failure -> failure.contains(Audit.HELD_BACK))
                        .findFirst())
                .isPresent();
    }

    @Test
    void followingTheFastestTaskIsFound() {
        assertThat(firstFailure(setup -> setup.with(Map.of("millrace.watermarks", false)), UnaryOperator.identity()))
                .containsAnyOf("wrong results", "missing results");
    }

    @Test
    void readingTheEndsBeforeTheProgressIsFound() {
        assertThat(firstFailure(
                        UnaryOperator.identity(),
                        admin -> Partial.over(ClusterAdmin.class, admin, new ReadsEndsFirst(admin))))
                .containsAnyOf("wrong results", "missing results");
    }

    @Test
    void timeThatStandsStillIsFound() {
        assertThat(firstFailure(
                        UnaryOperator.identity(),
                        admin -> Partial.over(ClusterAdmin.class, admin, new MissesOneCommit(admin))))
                .startsWith("missing results");
    }

    private static String firstFailure(UnaryOperator<Setup> adjustment, UnaryOperator<ClusterAdmin> fault) {
        return failures(adjustment, fault)
                .findFirst()
                .orElseThrow(() -> new AssertionError("No seed found the planted fault."));
    }

    /** Those of the seeds that pass without the fault, each run only when it is asked for. */
    private static Stream<String> failures(UnaryOperator<Setup> adjustment, UnaryOperator<ClusterAdmin> fault) {
        Seams planted = new Seams() {
            @Override
            public ClusterAdmin wrap(ClusterAdmin admin) {
                return fault.apply(admin);
            }
        };
        return LongStream.range(0, MAX_SEEDS)
                .boxed()
                .flatMap(seed -> Simulation.runInEventTime(seed, adjustment, planted).failure().stream()
                        .filter(failure -> Simulation.runInEventTime(seed, UnaryOperator.identity(), Seams.UNTOUCHED)
                                .failure()
                                .isEmpty()));
    }

    /** Answers each look with the ends of the look before, which are older than its checkpoints. */
    static final class ReadsEndsFirst {
        private final ClusterAdmin admin;
        private final Map<Set<TopicPartition>, Map<TopicPartition, CompletableFuture<Long>>> earlier = new HashMap<>();

        ReadsEndsFirst(ClusterAdmin admin) {
            this.admin = admin;
        }

        public Map<TopicPartition, CompletableFuture<Long>> endOffsetOfEach(
                Set<TopicPartition> partitions, IsolationLevel isolation) {
            var current = admin.endOffsetOfEach(partitions, isolation);
            boolean isLook =
                    partitions.stream().anyMatch(partition -> partition.topic().endsWith("-repartition"));
            return isLook ? Objects.requireNonNullElse(earlier.put(Set.copyOf(partitions), current), current) : current;
        }
    }

    record MissesOneCommit(ClusterAdmin admin) {
        public CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> committedOffsets(
                Collection<TopicPartition> partitions) {
            return admin.committedOffsets(partitions.stream().skip(1).toList());
        }
    }
}
