package io.millrace.conformance.old;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.test.TestRecord;

/** What an application has seen and written, as lines that both engines must agree on. */
final class Journal {
    final List<String> lines = new ArrayList<>();

    void add(String line) {
        lines.add(line);
    }

    /** Notes the result of a call, or the type of its failure. Messages are each engine's own. */
    void call(String name, Callable<?> call) {
        try {
            add(name + ": " + call.call());
        } catch (Exception e) {
            add(name + " throws " + e.getClass().getName());
        }
    }

    void context(String who, ProcessorContext context) {
        add("%s in %s sees %s-%d@%d at %d with %s"
                .formatted(
                        who,
                        context.taskId(),
                        context.topic(),
                        context.partition(),
                        context.offset(),
                        context.timestamp(),
                        text(context.headers())));
    }

    /** Describes the topology, feeds it, and notes every topic that it writes. */
    void run(Topology topology, Properties settings, Random random, List<String> inputs) {
        add(topology.describe().toString());
        try (var driver = new TopologyTestDriver(topology, settings, Instant.EPOCH)) {
            for (int i = 0; i < 20; i++) {
                var headers = new RecordHeaders().add("input", new byte[] {(byte) i});
                long timestampMs = 5L * i + random.nextInt(40);
                driver.createInputTopic(
                                inputs.get(random.nextInt(inputs.size())),
                                new StringSerializer(),
                                new StringSerializer())
                        .pipeInput(new TestRecord<>(
                                "k" + random.nextInt(3), "v" + random.nextInt(100), headers, timestampMs));
                if (random.nextInt(5) == 0) {
                    driver.advanceWallClockTime(Duration.ofMillis(30));
                }
            }
            for (String topic : new TreeSet<>(driver.producedTopicNames())) {
                add("topic " + topic);
                // Millrace logs a row once for each commit.
                if (!topic.endsWith("-changelog")) {
                    driver.createOutputTopic(topic, new StringDeserializer(), new StringDeserializer())
                            .readRecordsToList()
                            .forEach(record -> add("%s=%s at %d with %s"
                                    .formatted(
                                            record.key(), record.value(), record.timestamp(), text(record.headers()))));
                }
            }
        }
    }

    static Properties settings(Path directory) {
        Properties settings = new Properties();
        settings.put("application.id", "old");
        settings.put("state.dir", directory.toString());
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        settings.put("default.dsl.store", "in_memory");
        settings.put("statestore.cache.max.bytes", "0");
        return settings;
    }

    static StoreBuilder<KeyValueStore<String, String>> store(String name) {
        return Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), Serdes.String(), Serdes.String());
    }

    private static List<String> text(Headers headers) {
        return Arrays.stream(headers.toArray())
                .map(header -> header.key() + Arrays.toString(header.value()))
                .toList();
    }
}
