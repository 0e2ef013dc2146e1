package io.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Guarantee;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.GroupMembers;
import io.millrace.kafka.TransactionalWriter;
import io.millrace.kafka.Writer;
import io.millrace.simulation.cluster.Partial;
import io.millrace.state.StateChanges;
import io.millrace.state.TaskState;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.junit.jupiter.api.Test;

/** Each test breaks one rule of the engine from outside. Some seed must fail for it, and pass without it. */
class PlantedFaultsTest {
    private static final int MAX_SEEDS = 3_000;

    @Test
    void writingLocalStateBeforeTheCommitIsConfirmed() {
        Seams planted = new Seams() {
            @Override
            public TaskState wrap(TaskState state) {
                return Partial.over(TaskState.class, state, new ConfirmsAsItSeals(state));
            }
        };
        assertThat(firstFailure(planted, setup -> setup.with(Setup.Storage.ROCKSDB)))
                .startsWith("local state is ahead");
    }

    @Test
    void committingOffsetsBeforeTheSendsAreAcknowledged() {
        Seams planted = new Seams() {
            @Override
            public Writer wrap(Writer writer) {
                return Partial.over(Writer.class, writer, new NeverWaits());
            }
        };
        assertThat(firstFailure(planted, UnaryOperator.identity())).contains("has lost");
    }

    @Test
    void restoringOnlyToTheLastStableOffset() {
        Seams planted = new Seams() {
            @Override
            public ClusterAdmin wrap(ClusterAdmin admin) {
                return Partial.over(ClusterAdmin.class, admin, new StopsAtTheStableOffset(admin));
            }
        };
        assertThat(firstFailure(planted, UnaryOperator.identity())).containsAnyOf("lacks", "has lost");
    }

    @Test
    void committingATransactionWithoutTheGroupsGeneration() {
        Seams planted = new Seams() {
            @Override
            public TransactionalWriter wrapTransactional(TransactionalWriter writer) {
                return Partial.over(TransactionalWriter.class, writer, new CommitsAsNobody(writer));
            }
        };
        assertThat(firstFailure(planted, UnaryOperator.identity())).contains("which belongs to");
    }

    @Test
    void trustingTombstonesToStayForEver() {
        Seams planted = new Seams() {
            @Override
            public ClusterAdmin wrap(ClusterAdmin admin) {
                return Partial.over(ClusterAdmin.class, admin, new KnowsNoLimits());
            }
        };
        // Few seeds draw all that this takes: deletions, old files, and a cleaner that is quick.
        Setup exposed = new Setup(
                Workload.BASKETS,
                Guarantee.EXACTLY_ONCE,
                Setup.Storage.DISK_MODEL,
                1,
                1,
                true,
                EnumSet.of(Fault.CRASH, Fault.STALE_DISK, Fault.COMPACTION),
                Map.of("topic.delete.retention.ms", 200));
        assertThat(firstFailure(planted, drawn -> exposed)).contains("should not have");
    }

    @Test
    void sendingRepartitionRecordsOutsideTheTransaction() {
        assertThat(firstFailure(
                        Seams.UNTOUCHED,
                        setup -> setup.with(Guarantee.EXACT_STATE, Set.of(Fault.CRASH)),
                        Map.of("processing.guarantee", "at_least_once")))
                .contains("-repartition lacks [], and should not have");
    }

    @Test
    void sendingAfterAFreezeWithoutAskingTheGroup() {
        Seams planted = new Seams() {
            @Override
            public ClusterAdmin wrap(ClusterAdmin admin) {
                return Partial.over(ClusterAdmin.class, admin, new HidesTheGroup());
            }
        };
        assertThat(firstFailure(planted, UnaryOperator.identity())).contains("was frozen past its session");
    }

    @Test
    void askingAnyBrokerOnTheWayOfACommit() {
        Seams planted = new Seams() {
            private ClusterAdmin latest;

            @Override
            public ClusterAdmin wrap(ClusterAdmin admin) {
                latest = admin;
                return admin;
            }

            @Override
            public TransactionalWriter wrapTransactional(TransactionalWriter writer) {
                return Partial.over(TransactionalWriter.class, writer, new DescribesFirst(writer, latest));
            }
        };
        assertThat(firstFailure(planted, setup -> setup.with(Guarantee.EXACT_STATE, Set.of(Fault.HUNG_BYSTANDER))))
                .contains("hosts nothing of the application");
    }

    private static String firstFailure(Seams planted, UnaryOperator<Setup> adjustment) {
        return firstFailure(planted, adjustment, Map.of());
    }

    private static String firstFailure(
            Seams planted, UnaryOperator<Setup> adjustment, Map<String, Object> plantedSettings) {
        for (long seed = 0; seed < MAX_SEEDS; seed++) {
            Optional<String> failure = Simulation.run(
                            seed, setup -> adjustment.apply(setup).with(plantedSettings), planted)
                    .failure();
            if (failure.isPresent()) {
                assertThat(Simulation.run(seed, adjustment, Seams.UNTOUCHED).failure())
                        .isEmpty();
                return failure.get();
            }
        }
        throw new AssertionError("No seed found the planted fault.");
    }

    record ConfirmsAsItSeals(TaskState state) {
        public StateChanges seal() {
            return seal(Map.of());
        }

        public StateChanges seal(Map<TopicPartition, Long> nextInputOffsets) {
            StateChanges changes = state.seal(nextInputOffsets);
            state.confirm(Map.of());
            // An empty seal, so that the commit's own confirmation still has one to confirm.
            state.seal(nextInputOffsets);
            return changes;
        }
    }

    record NeverWaits() {
        public void flush() {}
    }

    record StopsAtTheStableOffset(ClusterAdmin admin) {
        public CompletableFuture<Map<TopicPartition, Long>> endOffsets(
                Collection<TopicPartition> partitions, IsolationLevel asked) {
            return admin.endOffsets(partitions, IsolationLevel.READ_COMMITTED);
        }
    }

    record CommitsAsNobody(TransactionalWriter writer) {
        @SuppressWarnings("removal") // It is to be removed because it fences nothing.
        public void begin(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata generation) {
            writer.begin(offsets, new ConsumerGroupMetadata(generation.groupId()));
        }
    }

    record KnowsNoLimits() {
        public CompletableFuture<Map<String, ClusterAdmin.TopicLimits>> limits(Collection<String> topics) {
            return CompletableFuture.completedFuture(Map.of());
        }
    }

    record HidesTheGroup() {
        public CompletableFuture<GroupMembers> members() {
            return CompletableFuture.failedFuture(new UnsupportedVersionException("Not here."));
        }
    }

    record DescribesFirst(TransactionalWriter writer, ClusterAdmin admin) {
        public void commit() {
            Futures.await(admin.describe(List.of(Workload.OUT)));
            writer.commit();
        }
    }
}
