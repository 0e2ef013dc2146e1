package io.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.metrics.MetricsRegistry;
import io.millrace.plan.Plan;
import io.millrace.plan.Subtopology;
import io.millrace.state.StateBackend;
import io.millrace.state.memory.StateSettings;
import io.millrace.state.memory.TieredBackend;
import io.millrace.task.Task;
import io.millrace.task.TaskEnvironment;
import io.millrace.task.TaskStores;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.Plans;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The test driver commits after each record. Here caches hold many updates, and internal topics lag, as in production. */
class JoinsBetweenCommitsTest {
    private static final List<String> KEYS = List.of("x", "y", "z");

    @SuppressWarnings("UnnecessaryLambda") // It is combined and passed around as a value.
    private static final BinaryOperator<String> PLUS = (left, right) -> left + "+" + right;

    @TempDir
    Path directory;

    @Test
    void tableJoinsEndWithTheJoinOfTheirTables() {
        check((a, b) -> a.join(b, PLUS::apply), (a, b) -> joined(a, b, false, false));
        check((a, b) -> a.leftJoin(b, PLUS::apply), (a, b) -> joined(a, b, true, false));
    }

    @Test
    void regroupedJoinCountsEachRowOnce() {
        check((a, b) -> counted(a.join(b, PLUS::apply)), (a, b) -> counts(joined(a, b, false, false)));
        check((a, b) -> counted(a.leftJoin(b, PLUS::apply)), (a, b) -> counts(joined(a, b, true, false)));
    }

    @Test
    void joinThatIsJoinedAgainLosesNoDeletion() {
        for (boolean keepsLeft : List.of(false, true)) {
            BinaryOperator<KTable<String, String>> join =
                    (a, b) -> keepsLeft ? a.leftJoin(b, PLUS::apply) : a.join(b, PLUS::apply);
            check(
                    (a, b) -> join.apply(a, b).leftJoin(b, (row, right) -> row),
                    (a, b) -> joined(a, b, keepsLeft, false));
            check(
                    (a, b) -> join.apply(a, b)
                            .filter((key, value) -> value.equals("x+x"))
                            .leftJoin(b, (row, right) -> row),
                    (a, b) -> {
                        Map<String, String> rows = joined(a, b, keepsLeft, false);
                        rows.values().removeIf(value -> !value.equals("x+x"));
                        return rows;
                    });
        }
    }

    @Test
    void foreignKeyJoinsEndWithTheJoinOfTheirTables() {
        check((a, b) -> a.join(b, value -> value, PLUS::apply), (a, b) -> joined(a, b, false, true));
        check((a, b) -> a.leftJoin(b, value -> value, PLUS::apply), (a, b) -> joined(a, b, true, true));
    }

    private static KTable<String, String> counted(KTable<String, String> table) {
        return table.groupBy((key, value) -> KeyValue.pair(value, key))
                .count()
                .mapValues(count -> count == 0 ? null : count.toString());
    }

    private static Map<String, String> counts(Map<String, String> rows) {
        Map<String, String> counts = new TreeMap<>();
        rows.values().forEach(value -> counts.merge(value, "1", (sum, one) -> String.valueOf(Long.parseLong(sum) + 1)));
        return counts;
    }

    private static Map<String, String> joined(
            Map<String, String> a, Map<String, String> b, boolean keepsLeft, boolean byValue) {
        Map<String, String> rows = new TreeMap<>();
        a.forEach((key, left) -> {
            String right = b.get(byValue ? left : key);
            if (right != null || keepsLeft) {
                rows.put(key, PLUS.apply(left, right));
            }
        });
        return rows;
    }

    private void check(BinaryOperator<KTable<String, String>> join, BinaryOperator<Map<String, String>> model) {
        check(join, model, Materialized.as("left"));
        check(
                join,
                model,
                Materialized.<String, String, KeyValueStore<Bytes, byte[]>>as("left")
                        .withCachingDisabled());
    }

    private void check(
            BinaryOperator<KTable<String, String>> join,
            BinaryOperator<Map<String, String>> model,
            Materialized<String, String, KeyValueStore<Bytes, byte[]>> left) {
        StreamsBuilder builder = new StreamsBuilder();
        join.apply(builder.table("a", left), builder.table("b")).toStream().to("out");
        StreamsConfig config = TestConfigs.forDriver(Map.of(
                StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class,
                StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class));
        Plan plan = Plans.of(builder.build(), config);
        try (Metrics metrics = new Metrics();
                StateBackend backend = new TieredBackend(StateSettings.from(config))) {
            TaskEnvironment environment =
                    new TaskEnvironment(plan, config, backend, directory, new MetricsRegistry(metrics), Map.of());
            Run run = new Run(environment);
            try {
                for (int round = 0; round < 200; round++) {
                    run.play();
                    assertThat(run.table("out"))
                            .as("round %d", round)
                            .isEqualTo(model.apply(run.table("a"), run.table("b")));
                }
            } finally {
                run.task.close();
                run.task.stores().state().wipe();
            }
        }
    }

    private static final class Run {
        private final Random random = new Random(1);
        private final Map<String, Map<String, String>> tables = new HashMap<>();
        private final MemoryTopics topics;
        private final List<TopicPartition> partitions;
        private final Task task;
        private long nowMs;

        Run(TaskEnvironment environment) {
            Subtopology whole = environment.plan().whole();
            topics = new MemoryTopics(whole, false);
            partitions = whole.namedTopics().stream()
                    .map(topic -> new TopicPartition(topic, 0))
                    .toList();
            task = Task.start(
                    TaskStores.open(new TaskId(0, 0), whole, environment), partitions, TaskProgress.NONE, topics, 0);
        }

        Map<String, String> table(String topic) {
            return tables.computeIfAbsent(topic, name -> new TreeMap<>());
        }

        /** Mixes updates, commits and deliveries, and then lets everything settle. */
        void play() {
            for (int step = 0; step < 20; step++) {
                switch (random.nextInt(8)) {
                    case 0 -> commit();
                    case 1, 2 -> deliverOne();
                    default ->
                        write(
                                random.nextBoolean() ? "a" : "b",
                                key(),
                                random.nextBoolean() ? key() : null,
                                new RecordHeaders());
                }
            }
            do {
                commit();
            } while (deliverOne());
        }

        private byte[] key() {
            return KEYS.get(random.nextInt(KEYS.size())).getBytes(UTF_8);
        }

        private void commit() {
            task.seal();
            task.confirm(Map.of());
        }

        private boolean deliverOne() {
            ProducerRecord<byte[], byte[]> record = topics.deliverNext();
            if (record != null) {
                write(record.topic(), record.key(), record.value(), record.headers());
            }
            return record != null;
        }

        private void write(String topic, byte[] key, byte[] value, Headers headers) {
            if (key != null) {
                table(topic)
                        .compute(
                                new String(key, UTF_8), (same, old) -> value == null ? null : new String(value, UTF_8));
            }
            TopicPartition partition = new TopicPartition(topic, 0);
            if (partitions.contains(partition)) {
                task.add(
                        partition,
                        List.of(topics.append(topic, ++nowMs, key, value, headers)),
                        new OffsetAndMetadata(topics.endOffset(topic)));
                partitions.forEach(each -> task.reportLag(each, OptionalLong.of(0)));
                assertThat(task.process(nowMs, 1)).isOne();
            }
        }
    }
}
