package io.millrace.conformance.old;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindowedDeserializer;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Transformer;
import org.apache.kafka.streams.kstream.ValueTransformer;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.apache.kafka.streams.processor.MockProcessorContext;
import org.apache.kafka.streams.processor.Processor;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.TaskMetadata;
import org.apache.kafka.streams.processor.ThreadMetadata;
import org.apache.kafka.streams.state.HostInfo;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StreamsMetadata;

/** The removed members that need no running topology, with good arguments and bad. */
@SuppressWarnings({"deprecation", "unchecked"})
public final class Calls implements Application {
    private final Journal journal = new Journal();

    @Override
    public List<String> apply(Long seed, Path directory) {
        for (long ms : new long[] {-1, 0, 10, 86_400_000, 90_000_000}) {
            windows(Duration.ofMillis(ms));
        }
        serdes();
        taskIds();
        metadata();
        settings();
        refusals();
        mocks();
        return journal.lines;
    }

    private void windows(Duration span) {
        Duration some = Duration.ofMillis(5);
        journal.call("of", () -> TimeWindows.of(span));
        journal.call("grace", () -> TimeWindows.of(some).grace(some).grace(span));
        journal.call("second grace", () -> TimeWindows.ofSizeWithNoGrace(some).grace(span));
        journal.call(
                "grace when hopping",
                () -> TimeWindows.ofSizeAndGrace(some, some).advanceBy(some).grace(span));
        journal.call("with", () -> SessionWindows.with(span));
        journal.call("session grace", () -> SessionWindows.with(some).grace(span));
        journal.call(
                "second session grace",
                () -> SessionWindows.ofInactivityGapWithNoGrace(some).grace(span));
        journal.call("sliding", () -> SlidingWindows.withTimeDifferenceAndGrace(span, some));
        journal.call("join", () -> JoinWindows.of(span));
    }

    private void serdes() {
        byte[] key = {'a', 0, 0, 0, 0, 0, 0, 0, 5};
        journal.call(
                "deserializer", () -> new TimeWindowedDeserializer<>(new StringDeserializer()).deserialize("t", key));
        journal.call(
                "serde",
                () -> new WindowedSerdes.TimeWindowedSerde<>(Serdes.String())
                        .deserializer()
                        .deserialize("t", key));
        journal.call(
                "from",
                () -> WindowedSerdes.timeWindowedSerdeFrom(String.class)
                        .deserializer()
                        .deserialize("t", key));
    }

    private void taskIds() {
        for (TaskId id : List.of(new TaskId(1, 2), new TaskId(3, 4, "name"))) {
            journal.add(id.topicGroupId + " " + id.partition);
            for (int version : new int[] {9, 10}) {
                journal.call("buffer", () -> {
                    ByteBuffer buffer = ByteBuffer.allocate(30);
                    id.writeTo(buffer, version);
                    return Arrays.toString(buffer.array()) + TaskId.readFrom(buffer.flip(), version);
                });
                journal.call("stream", () -> {
                    var out = new ByteArrayOutputStream();
                    id.writeTo(new DataOutputStream(out), version);
                    var in = new DataInputStream(new ByteArrayInputStream(out.toByteArray()));
                    return Arrays.toString(out.toByteArray()) + TaskId.readFrom(in, version);
                });
            }
        }
    }

    private void metadata() {
        var host = new HostInfo("host", 1);
        var partition = new TopicPartition("t", 0);
        var task = new TaskMetadata(
                "0_0", Set.of(partition), Map.of(partition, 1L), Map.of(partition, 2L), Optional.of(3L));
        var later = new TaskMetadata("0_0", Set.of(partition), Map.of(), Map.of(), Optional.empty());
        var key = new KeyQueryMetadata(host, Set.of(new HostInfo("other", 2)), 3);
        journal.add(task.equals(later) + " "
                + new ThreadMetadata("a", "b", "c", "d", Set.of("e"), "f", Set.of(task), Set.of(later)));
        journal.add(new StreamsMetadata(host, Set.of("a"), Set.of(partition), Set.of("b"), Set.of()) + " "
                + StreamsMetadata.NOT_AVAILABLE);
        journal.add(key.getActiveHost() + " " + key.getStandbyHosts() + " " + key.getPartition());
    }

    private void settings() {
        for (String guarantee :
                List.of(StreamsConfig.EXACTLY_ONCE, StreamsConfig.EXACTLY_ONCE_BETA, "exactly_once_v3")) {
            journal.call(guarantee, () -> {
                var config = new StreamsConfig(Map.of(
                        "application.id",
                        "old",
                        "bootstrap.servers",
                        "unused:1",
                        "processing.guarantee",
                        guarantee,
                        "upgrade.from",
                        StreamsConfig.UPGRADE_FROM_0100,
                        StreamsConfig.RETRIES_CONFIG,
                        3));
                Map<String, Object> producer = config.getProducerConfigs("client");
                return List.of(
                        new TopologyConfig(config).eosEnabled,
                        config.getLong("commit.interval.ms"),
                        producer.get("retries"));
            });
        }
    }

    private void refusals() {
        KStream<String, String> stream = new StreamsBuilder().stream("in");
        Steps steps = new Steps(journal, "shared", 0);
        Transformer<String, String, KeyValue<String, String>> transformer = steps.transformer((key, values) -> null);
        Transformer<String, String, Iterable<KeyValue<String, String>>> flat = steps.transformer((key, values) -> null);
        ValueTransformer<String, String> values = steps.withoutKey(Object::toString);
        Processor<String, String> processor = steps.processor();
        journal.call("no predicates", () -> stream.branch());
        journal.call("null predicate", () -> stream.branch((key, value) -> true, null));
        journal.call("null topic", () -> stream.through(null));
        journal.call("null supplier", () -> stream.transform(null));
        journal.call("one transformer", () -> stream.transform(() -> transformer) != null);
        journal.call("one flat transformer", () -> stream.flatTransform(() -> flat));
        journal.call("one processor in the DSL", () -> {
            stream.process(() -> processor);
            return "done";
        });
        journal.call("one value transformer", () -> stream.transformValues(() -> values));
        journal.call(
                "one processor",
                () -> new Topology()
                        .addSource("in", "in")
                        .addProcessor("p", () -> processor, "in")
                        .describe());
    }

    private void mocks() {
        var context = new MockProcessorContext();
        context.setTimestamp(7);
        KeyValueStore<String, String> store =
                Journal.store("mocked").withLoggingDisabled().build();
        store.init(context, store);
        context.register(store, null);
        context.<KeyValueStore<String, String>>getStateStore("mocked").put("key", "value");
        journal.add(context.timestamp() + store.get("key"));
    }
}
