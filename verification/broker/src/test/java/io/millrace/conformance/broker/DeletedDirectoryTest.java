package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.Options;

/** Deletes {@code state.dir} under an instance that has a store with a changelog, one without, and a global one. */
class DeletedDirectoryTest {
    private static final int KEYS = 40;

    @RegisterExtension
    final Scene scene = new Scene();

    private final String names = scene.id + ".names";

    @ParameterizedTest
    @CsvSource({"exactly_once_v2, 1", "at_least_once, 100000000"})
    void noRowIsLostThenOrAtTheNextStart(String guarantee, long heapBytes) throws IOException {
        scene.settings.putAll(Map.of("processing.guarantee", guarantee, "millrace.state.heap.bytes", heapBytes));
        scene.topics(2);
        Scene.BROKER.createTopic(names, 1);
        send(names);
        String id;
        try (KafkaStreams streams = scene.start(topology(), "a")) {
            send(scene.in);
            awaitCounts(1);
            id = scene.processId("a");

            delete(scene.disk("a").toFile());
            eventually(() -> assertThat(List.of(".lock", "millrace/process", "millrace/stores"))
                    .allMatch(file -> Files.exists(scene.files("a").resolve(file))));
            send(scene.in);
            delete(scene.disk("a").toFile());
            awaitCounts(2);

            assertThat(streams.state()).isEqualTo(KafkaStreams.State.RUNNING);
            delete(scene.disk("a").toFile());
        }

        assertThat(scene.processId("a")).isEqualTo(id);
        Restores restores = Restores.of(scene.create(topology(), "a"));
        send(scene.in);
        awaitCounts(3);
        assertThat(restores.records).hasValue(0);
    }

    /** Has many small files, of which RocksDB keeps few open. */
    public static final class FewOpenFiles implements RocksDBConfigSetter {
        @Override
        public void setConfig(String store, Options options, Map<String, Object> settings) {
            options.setMaxOpenFiles(20).setDisableAutoCompactions(true).setWriteBufferSize(64 << 10);
        }

        @Override
        public void close(String store, Options options) {}
    }

    @Test
    void filesThatWereNotOpenAreRestoredFromTheChangelog() {
        scene.settings.putAll(Map.of("rocksdb.config.setter", FewOpenFiles.class, "millrace.state.heap.bytes", 1));
        scene.topics(1);
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .groupByKey()
                .aggregate(() -> "", (key, value, all) -> all + value)
                .toStream()
                .mapValues(all -> Integer.toString(all.length() / 50_000))
                .to(scene.out);
        Runnable sendWords = () -> scene.feed(IntStream.range(0, 100)
                .mapToObj(word -> new ProducerRecord<>(scene.in, "w" + word, "x".repeat(50_000)))
                .toList());
        Restores restores = Restores.of(scene.create(builder.build(), "a"));
        sendWords.run();
        scene.awaitDrained();

        delete(scene.disk("a").toFile());
        sendWords.run();

        scene.awaitDrained();
        scene.awaitTotals(100, 2);
        assertThat(restores.records).hasPositiveValue();
    }

    private Topology topology() {
        StreamsBuilder builder = new StreamsBuilder();
        KGroupedStream<String, String> grouped =
                builder.<String, String>stream(scene.in).groupByKey();
        KTable<String, Long> unlogged =
                grouped.count(Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("unlogged")
                        .withLoggingDisabled());
        grouped.count(Materialized.as("logged"))
                .join(unlogged, (first, second) -> first + " " + second)
                .toStream()
                .join(
                        builder.<String, String>globalTable(names, Materialized.as("names")),
                        (key, counts) -> key,
                        (counts, name) -> counts + " " + name)
                .to(scene.out);
        return builder.build();
    }

    private void send(String topic) {
        scene.feed(IntStream.range(0, KEYS)
                .mapToObj(key -> new ProducerRecord<>(topic, "k" + key, "name" + key))
                .toList());
    }

    private void awaitCounts(int count) {
        scene.awaitDrained();
        Map<String, String> expected = IntStream.range(0, KEYS)
                .boxed()
                .collect(Collectors.toMap(key -> "k" + key, key -> count + " " + count + " name" + key));
        eventually(() -> assertThat(scene.latest()).isEqualTo(expected));
    }

    /** As {@code rm -rf}, which goes on past what comes and goes meanwhile. */
    private static void delete(File tree) {
        File[] children = tree.listFiles();
        for (File child : children == null ? new File[0] : children) {
            delete(child);
        }
        var unused = tree.delete();
    }
}
