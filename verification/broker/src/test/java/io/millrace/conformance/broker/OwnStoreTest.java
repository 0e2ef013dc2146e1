package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A persistent store that shares nothing with the built-in ones, and cannot take a write back. */
class OwnStoreTest {
    private static final String NAME = "files";

    @RegisterExtension
    final Scene scene = new Scene();

    @Test
    void abortedWritesDoNotCountUnderExactlyOnce() {
        scene.settings.put("processing.guarantee", "exactly_once_v2");
        scene.topics(1);
        AtomicBoolean armed = new AtomicBoolean(true);
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(scene.in)
                .groupByKey()
                .count(Materialized.<String, Long>as(new Supplier())
                        .withKeySerde(Serdes.String())
                        .withCachingDisabled())
                .toStream()
                .mapValues((key, count) -> {
                    if (count == 3 && armed.getAndSet(false)) {
                        throw new IllegalStateException("The count is in its file already.");
                    }
                    return count.toString();
                })
                .to(scene.out);
        KafkaStreams streams = scene.create(builder.build(), "a");
        scene.respond(streams, StreamThreadExceptionResponse.REPLACE_THREAD);
        streams.start();

        Scene.send(scene.in, "k", "k");
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(2));
        Scene.send(scene.in, "k", "k");

        eventually(() -> assertThat(Scene.values(scene.out)).hasSize(4));
        assertThat(Scene.values(scene.out)).containsExactly("1", "2", "3", "4");
        assertThat(scene.failures).hasSize(1);
    }

    private static final class Supplier implements KeyValueBytesStoreSupplier {
        @Override
        public String name() {
            return NAME;
        }

        @Override
        public KeyValueStore<Bytes, byte[]> get() {
            return new FilePerKey();
        }

        @Override
        public String metricsScope() {
            return NAME;
        }
    }

    private static final class FilePerKey implements KeyValueStore<Bytes, byte[]> {
        private Path directory;

        @Override
        public void init(StateStoreContext context, StateStore root) {
            directory = context.stateDir().toPath();
            context.register(root, (key, value) -> put(Bytes.wrap(key), value));
        }

        private Path fileOf(Bytes key) {
            return directory.resolve(HexFormat.of().formatHex(key.get()));
        }

        @Override
        public byte[] get(Bytes key) {
            try {
                return Files.exists(fileOf(key)) ? Files.readAllBytes(fileOf(key)) : null;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void put(Bytes key, byte[] value) {
            try {
                Files.write(fileOf(key), value);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public String name() {
            return NAME;
        }

        @Override
        public boolean persistent() {
            return true;
        }

        @Override
        public boolean isOpen() {
            return directory != null;
        }

        @Override
        public void close() {
            directory = null;
        }

        @Override
        public byte[] putIfAbsent(Bytes key, byte[] value) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
            throw new UnsupportedOperationException();
        }

        @Override
        public byte[] delete(Bytes key) {
            throw new UnsupportedOperationException();
        }

        @Override
        public KeyValueIterator<Bytes, byte[]> range(Bytes from, Bytes to) {
            throw new UnsupportedOperationException();
        }

        @Override
        public KeyValueIterator<Bytes, byte[]> all() {
            throw new UnsupportedOperationException();
        }

        @Override
        public long approximateNumEntries() {
            throw new UnsupportedOperationException();
        }
    }
}
