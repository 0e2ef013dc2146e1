package io.millrace.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.Sensor;
import org.apache.kafka.common.metrics.Sensor.RecordingLevel;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
    private static final String TASK = "task-metrics";
    private static final String NODE = "processor-node-metrics";
    private static final String STATE = "state-metrics";
    private static final String TOPIC = "topic-metrics";

    @TempDir
    Path directory;

    private final Properties settings = new Properties();
    private final List<TopologyTestDriver> drivers = new ArrayList<>();
    private TopologyTestDriver driver;
    private TestInputTopic<String, String> in;

    @AfterEach
    void close() {
        drivers.forEach(TopologyTestDriver::close);
    }

    private void start(String level, Consumer<KStream<String, String>> topology) {
        StreamsBuilder builder = new StreamsBuilder();
        topology.accept(builder.stream("in", Consumed.as("source")));
        settings.put("metrics.recording.level", level);
        settings.put("state.dir", directory.resolve(level).toString());
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        driver = new TopologyTestDriver(builder.build(), settings, Instant.ofEpochMilli(1_000));
        drivers.add(driver);
        in = driver.createInputTopic("in", new StringSerializer(), new StringSerializer());
    }

    private Object value(String group, String tagValue, String name) {
        List<Object> found = new ArrayList<>();
        driver.metrics().forEach((key, metric) -> {
            if (key.group().equals("stream-" + group)
                    && key.name().equals(name)
                    && key.tags().containsValue(tagValue)) {
                found.add(metric.metricValue());
            }
        });
        assertThat(found).as(name).hasSize(1);
        return found.get(0);
    }

    @Test
    void topicsCountRecordsAndBytes() {
        start("INFO", stream -> stream.to((key, value, context) -> "to-" + key));
        in.pipeInput("a", "bb");
        in.pipeInput("a", "bb");
        in.pipeInput("b", "bbbb");

        assertThat(value(TOPIC, "in", "records-consumed-total")).isEqualTo(3.0);
        assertThat(value(TOPIC, "in", "bytes-consumed-total")).isEqualTo(25.0 + 25 + 27);
        assertThat(value(TOPIC, "to-a", "records-produced-total")).isEqualTo(2.0);
        assertThat(value(TOPIC, "to-b", "bytes-produced-total")).isEqualTo(29.0);
    }

    @Test
    void aRecordsAgeAtItsSinkIncludesTheTimeSpentOnIt() {
        long[] nowMs = {1_000};
        try (Metrics metrics = new Metrics(new MockTime(nowMs))) {
            TaskMetrics task = new TaskMetrics(new MetricsRegistry(metrics, new MockTime(nowMs)), new TaskId(0, 0));
            EndToEndLatency sink = task.latency("sink");
            task.show();
            sink.add(900);
            sink.add(700);
            nowMs[0] += 200;
            task.endBatch();
            nowMs[0] += 50;
            task.publish(nowMs[0], 0);

            assertThat(metrics.metrics().values())
                    .filteredOn(metric -> metric.metricName().name().startsWith("record-e2e-latency"))
                    .extracting(metric -> metric.metricValue())
                    .containsExactlyInAnyOrder(300.0, 400.0, 500.0);
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // The test moves it.
    private record MockTime(long[] nowMs) implements Time {
        @Override
        public long milliseconds() {
            return nowMs[0];
        }

        @Override
        public long nanoseconds() {
            return nowMs[0] * 1_000_000;
        }

        @Override
        public void sleep(long ms) {
            nowMs[0] += ms;
        }
    }

    @Test
    void ratesFollowTheDriversClock() {
        start("INFO", stream -> stream.groupByKey().count());
        in.pipeInput(null, "dropped");
        assertThat(value(TASK, "0_0", "dropped-records-rate")).isEqualTo(1 / 30.0);

        driver.advanceWallClockTime(Duration.ofSeconds(40));
        assertThat(value(TASK, "0_0", "dropped-records-rate")).isEqualTo(1 / 40.0);

        driver.advanceWallClockTime(Duration.ofMinutes(2));
        assertThat(value(TASK, "0_0", "dropped-records-rate")).isEqualTo(0.0);
    }

    @Test
    void headersCountAsBytesFromDebugOn() {
        start("DEBUG", stream -> stream.to("out"));
        in.pipeInput(new TestRecord<>("a", "bb", new RecordHeaders().add("hhh", new byte[10]), 1L));

        assertThat(value(TOPIC, "in", "bytes-consumed-total")).isEqualTo(38.0);
    }

    @Test
    void recordsAgeUntilTheyEnterAndLeave() {
        start("INFO", stream -> stream.to("out", Produced.as("sink")));
        in.pipeInput("a", "b", 900);
        in.pipeInput("a", "b", 700);

        for (String node : List.of("source", "sink")) {
            assertThat(value(NODE, node, "record-e2e-latency-min")).isEqualTo(100.0);
            assertThat(value(NODE, node, "record-e2e-latency-avg")).isEqualTo(200.0);
            assertThat(value(NODE, node, "record-e2e-latency-max")).isEqualTo(300.0);
        }
    }

    @Test
    void recordsWithoutATimeAreAsOldAsTheirInputTopic() {
        start("INFO", stream -> stream.to("out"));
        driver.advanceWallClockTime(Duration.ofMillis(300));
        in.pipeInput("a", "b");

        assertThat(value(NODE, "source", "record-e2e-latency-max")).isEqualTo(300.0);
    }

    @Test
    void theLevelDecidesWhatIsRecorded() {
        for (String level : List.of("INFO", "DEBUG")) {
            boolean debug = level.equals("DEBUG");
            start(level, stream -> stream.groupByKey().count(Materialized.as("counts")));
            in.pipeInput("a", "b", 50);
            in.pipeInput(null, "b", 20);

            assertThat(value(TASK, "0_0", "dropped-records-total")).isEqualTo(1.0);
            assertThat(value(TASK, "0_0", "process-total")).isEqualTo(debug ? 2.0 : 0.0);
            assertThat(value(NODE, "source", "process-total")).isEqualTo(debug ? 2.0 : 0.0);
            assertThat(value(TASK, "0_0", "record-lateness-max")).isEqualTo(debug ? 30.0 : Double.NaN);
            assertThat((double) value(STATE, "counts", "put-rate") > 0).isEqualTo(debug);
        }
    }

    @Test
    void storeLatenciesIncludeTheSerdes() {
        List<Long> written = new ArrayList<>();
        List<Long> read = new ArrayList<>();
        Serde<Long> slow = Serdes.serdeFrom(
                (topic, count) -> linger(written, new LongSerializer().serialize(topic, count)),
                (topic, bytes) -> linger(read, new LongDeserializer().deserialize(topic, bytes)));
        start(
                "DEBUG",
                stream -> stream.groupByKey()
                        .count(Materialized.<String, Long>as(Stores.inMemoryKeyValueStore("counts"))
                                .withValueSerde(slow)
                                .withCachingDisabled()));
        in.pipeInput("a", "1");
        in.pipeInput("a", "2");

        // The serdes' own readings lie within those of the store, however fast the machine is.
        assertThat((double) value(STATE, "counts", "put-latency-avg"))
                .isGreaterThanOrEqualTo((written.get(0) + written.get(1)) / 2.0);
        assertThat((double) value(STATE, "counts", "get-latency-max")).isGreaterThanOrEqualTo((double) read.get(0));
        assertThat((double) value(STATE, "counts", "get-latency-avg")).isGreaterThanOrEqualTo(read.get(0) / 2.0);
    }

    private static <T> T linger(List<Long> tookNanos, T result) {
        long startNanos = System.nanoTime();
        LockSupport.parkNanos(100_000_000);
        tookNanos.add(System.nanoTime() - startNanos);
        return result;
    }

    @Test
    void eachStoreOperationHasItsOwnRate() {
        start("DEBUG", stream -> stream.toTable(Materialized.as(Stores.inMemoryKeyValueStore("rows"))));
        KeyValueStore<String, Object> store = driver.getKeyValueStore("rows");
        in.pipeInput("a", "1");
        in.pipeInput("b", "2");
        assertThat(value(STATE, "rows", "num-keys")).isEqualTo(2L);

        Map<String, Runnable> operations = Map.of(
                "all", () -> store.all().close(),
                "range", () -> store.range("a", "b").close(),
                "prefix-scan",
                        () -> store.prefixScan("a", new StringSerializer()).close(),
                "delete", () -> in.pipeInput("a", (String) null));
        operations.forEach((name, operation) -> {
            assertThat(value(STATE, "rows", name + "-rate")).isEqualTo(0.0);
            operation.run();
            assertThat((double) value(STATE, "rows", name + "-rate")).isPositive();
        });
    }

    @Test
    void aStoreThatSpillsShowsItsRocksDb() {
        settings.put("millrace.state.heap.bytes", "0");
        start(
                "INFO",
                stream -> stream.toTable(Materialized.<String, String>as(Stores.persistentKeyValueStore("rows"))
                        .withLoggingDisabled()));
        in.pipeInput("a", "1");

        assertThat((BigInteger) value(STATE, "rows", "estimate-num-keys")).isPositive();
        assertThat(driver.metrics().values())
                .allSatisfy(metric -> assertThat(metric.metricValue()).isNotNull());
    }

    @Test
    void suppressionAndFinalResultsAreCounted() {
        start("DEBUG", stream -> {
            stream.groupByKey()
                    .count()
                    .suppress(Suppressed.<String>untilTimeLimit(
                                    Duration.ofMillis(10), Suppressed.BufferConfig.unbounded())
                            .withName("held"));
            stream.groupByKey()
                    .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(10)))
                    .emitStrategy(EmitStrategy.onWindowClose())
                    .count();
        });
        in.pipeInput("a", "1", 0);
        in.pipeInput("b", "1", 1);
        in.pipeInput("c", "1", 50);

        assertThat(value(NODE, "held", "suppression-emit-total")).isEqualTo(2.0);
        assertThat(value(STATE, "held-store", "suppression-buffer-count-max")).isEqualTo(2.0);
        assertThat(value(NODE, "0_0", "window-aggregate-final-emit-total")).isEqualTo(2.0);
    }

    @Test
    void metricsDisappearWithTheirTask() {
        start("INFO", stream -> stream.groupByKey().count());
        Map<MetricName, ? extends Metric> metrics = driver.metrics();
        assertThat(metrics.keySet()).anyMatch(name -> name.tags().containsKey("task-id"));

        driver.close();

        assertThat(metrics.keySet()).noneMatch(name -> name.tags().containsKey("task-id"));
    }

    @Test
    void usersSensorsAreNamedAfterScopeEntityAndThread() {
        try (Metrics metrics = new Metrics()) {
            StreamsMetrics registry = new MetricsRegistry(metrics);
            String thread = Thread.currentThread().getName();
            Sensor sensor = registry.addLatencyRateTotalSensor("shop", "till", "pay", RecordingLevel.INFO, "a", "b");
            MetricName total = new MetricName(
                    "pay-total", "stream-shop-metrics", "", Map.of("thread-id", thread, "shop-id", "till", "a", "b"));
            sensor.record(7);

            assertThat(sensor.name()).isEqualTo("external." + thread + ".entity.till.s.pay");
            assertThat(metrics.metric(total).metricValue()).isEqualTo(1.0);
            assertThat(registry.addRateTotalSensor("shop", "till", "pay", RecordingLevel.INFO, (String[]) null))
                    .isSameAs(sensor);
            assertThatThrownBy(() -> registry.addRateTotalSensor("shop", "till", "pay", RecordingLevel.INFO, "a"))
                    .isInstanceOf(IllegalArgumentException.class);
            registry.removeSensor(sensor);
            assertThat(metrics.metrics()).doesNotContainKey(total);
        }
    }
}
