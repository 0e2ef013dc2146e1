package io.millrace.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.worker.ThreadState;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.ErrorHandlerContext;
import org.apache.kafka.streams.errors.ProcessingExceptionHandler;
import org.apache.kafka.streams.errors.internals.ExceptionHandlerUtils;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.internals.ProcessorStateManager;
import org.apache.kafka.streams.processor.internals.StreamThread;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueStore;
import org.apache.kafka.streams.state.internals.KeyValueStoreBuilder;
import org.apache.kafka.streams.state.internals.RocksDBKeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.internals.ValueAndTimestampSerde;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The internal classes of Kafka Streams that applications and libraries use, used as they do. */
class StandInsTest {
    static Stream<KeyValueBytesStoreSupplier> suppliers() {
        return Stream.of(
                new RocksDBKeyValueBytesStoreSupplier("last", false),
                new InMemoryKeyValueBytesStoreSupplier("last"),
                new InMemoryKeyValueBytesStoreSupplier("last") {
                    @Override
                    public KeyValueStore<Bytes, byte[]> get() {
                        return new InMemoryKeyValueStore(name());
                    }
                });
    }

    @ParameterizedTest
    @MethodSource("suppliers")
    void aStoreThatIsMadeByHandIsLoggedAndOutlastsARestart(KeyValueBytesStoreSupplier supplier, @TempDir Path state) {
        var builder = new StreamsBuilder();
        builder.addStateStore(new KeyValueStoreBuilder<>(
                        supplier, Serdes.String(), new ValueAndTimestampSerde<>(Serdes.String()), Time.SYSTEM)
                .withCachingEnabled());
        builder.stream("in", Consumed.with(Serdes.String(), Serdes.String())).process(Keeper::new, "last");
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "application.id",
                "app",
                "state.dir",
                state.toString(),
                "millrace.test.restart.after.each.record",
                true));

        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            driver.createInputTopic("in", new StringSerializer(), new StringSerializer())
                    .pipeInput("k", "a", 5);

            assertThat(driver.getKeyValueStore("last").get("k")).isEqualTo(ValueAndTimestamp.make("a", 5));
            var changelog = driver.createOutputTopic(
                    ProcessorStateManager.storeChangelogTopic("app", "last", null),
                    new StringDeserializer(),
                    Serdes.ByteArray().deserializer());
            assertThat(changelog.readValue()).containsExactly(0, 0, 0, 0, 0, 0, 0, 5, 'a');
        }
    }

    private static final class Keeper extends ContextualProcessor<String, String, Void, Void> {
        @Override
        public void process(Record<String, String> record) {
            KeyValueStore<String, ValueAndTimestamp<String>> store = context().getStateStore("last");
            store.put(record.key(), ValueAndTimestamp.make(record.value(), record.timestamp()));
        }
    }

    public static final class Handler implements ProcessingExceptionHandler {
        @Override
        public Response handleError(ErrorHandlerContext context, Record<?, ?> record, Exception exception) {
            return Response.resume(ExceptionHandlerUtils.maybeBuildDeadLetterQueueRecords(
                    "errors", null, "masked".getBytes(UTF_8), context, exception));
        }

        @Override
        public void configure(Map<String, ?> settings) {}
    }

    @Test
    void aHandlerBuildsDeadLettersOfItsOwn() {
        var builder = new StreamsBuilder();
        builder.stream("in", Consumed.with(Serdes.String(), Serdes.String())).mapValues(text -> Integer.parseInt(text));
        Properties settings = new Properties();
        settings.put("processing.exception.handler", Handler.class);

        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            driver.createInputTopic("in", new StringSerializer(), new StringSerializer())
                    .pipeInput("k", "two");

            var letter = driver.createOutputTopic("errors", new StringDeserializer(), new StringDeserializer())
                    .readRecord();
            assertThat(letter.value()).isEqualTo("masked");
            assertThat(letter.headers()
                            .lastHeader(ExceptionHandlerUtils.HEADER_ERRORS_TOPIC_NAME)
                            .value())
                    .asString(UTF_8)
                    .isEqualTo("in");
        }
    }

    @Test
    void eachStateOfAThreadHasItsConstant() {
        assertThat(Arrays.toString(StreamThread.State.values())).isEqualTo(Arrays.toString(ThreadState.values()));
    }
}
