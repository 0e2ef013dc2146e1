package io.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Writer;
import io.millrace.simulation.cluster.Partial;
import io.millrace.simulation.cluster.Timeline;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Under at-least-once, a thread stalls just before it writes a changelog, and writes it after its successor has. */
class StraysTest {
    private static final int SEEDS = 12;

    @ParameterizedTest
    @EnumSource(names = {"COUNT", "BASKETS", "WINDOWS", "FINAL_WINDOWS"})
    void whatAFormerOwnerWritesIsUndone(Workload workload) {
        List<Simulation.Result> results = runs(workload, UnaryOperator.identity());

        assertThat(results).anyMatch(result -> result.tally().containsKey(Simulation.OVERWRITTEN));
        assertThat(results)
                .allSatisfy(result -> assertThat(result.failure())
                        .as(() -> result.report(Simulation.SHOWN_LINES))
                        .isEmpty());
    }

    @Test
    void withoutAnnouncementsStateIsLost() {
        assertThat(runs(Workload.COUNT, admin -> Partial.over(ClusterAdmin.class, admin, new Unannounced(admin))))
                .anyMatch(result -> result.failure()
                        .filter(text -> text.contains("has lost"))
                        .isPresent());
    }

    private static List<Simulation.Result> runs(Workload workload, UnaryOperator<ClusterAdmin> admins) {
        return LongStream.range(0, SEEDS)
                .mapToObj(seed -> run(seed, workload, admins))
                .toList();
    }

    private static Simulation.Result run(long seed, Workload workload, UnaryOperator<ClusterAdmin> admins) {
        Timeline time = new Timeline(seed);
        Setup setup = new Setup(
                workload,
                false,
                seed % 2 == 0 ? Setup.Storage.MEMORY : Setup.Storage.DISK_MODEL,
                1,
                2,
                true,
                seed % 3 == 0 ? Set.of(Fault.CRASH, Fault.DELETED_DISK) : Set.of(),
                Map.of("commit.interval.ms", 100, "num.standby.replicas", (int) (seed / 2 % 2)));
        AtomicInteger stalls = new AtomicInteger();
        Runnable stall = () -> {
            if (time.nowMs() > Timeline.START_MS + 700 && stalls.getAndIncrement() == 0) {
                time.runFor(2 * Setup.MAX_POLL_MS);
            }
        };
        return Simulation.run(seed, time, setup, new Seams() {
            @Override
            public Writer wrap(Writer writer) {
                return Partial.over(Writer.class, writer, new StallsBeforeChangelog(writer, stall));
            }

            @Override
            public ClusterAdmin wrap(ClusterAdmin admin) {
                return admins.apply(admin);
            }
        });
    }

    record StallsBeforeChangelog(Writer writer, Runnable stall) {
        public void sendChangelog(ProducerRecord<byte[], byte[]> record) {
            stall.run();
            writer.sendChangelog(record);
        }
    }

    record Unannounced(ClusterAdmin admin) {
        public CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> stableOffsets(
                Collection<TopicPartition> partitions) {
            return admin.stableOffsets(partitions).thenApply(found -> {
                Map<TopicPartition, Optional<OffsetAndMetadata>> plain = new HashMap<>(found);
                plain.replaceAll((input, commit) -> commit.map(marked -> new OffsetAndMetadata(marked.offset())));
                return plain;
            });
        }
    }
}
