package io.millrace.operator.join;

import static io.millrace.operator.join.JoinRun.stream;
import static io.millrace.operator.join.JoinRun.versioned;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.HexFormat;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;

/** A record that fails on its way out of a store is the dead letter, and the input that made it due is not. */
class StoredRecordFailureTest {
    private static final Duration TEN_MS = Duration.ofMillis(10);
    private static final ValueJoiner<String, String, String> FRAGILE = (left, right) -> checked(left) + "+" + right;
    private static final Serde<String> FRAGILE_TEXT = Serdes.serdeFrom(
            new StringSerializer(), (topic, bytes) -> bytes == null ? null : checked(new String(bytes, UTF_8)));

    @Test
    void unmatchedRecord() {
        check(
                JoinRun.of(builder -> stream(builder, "a")
                        .leftJoin(stream(builder, "b"), FRAGILE, JoinWindows.ofTimeDifferenceWithNoGrace(TEN_MS))),
                "a:k=bad@1 a:k=v@1 b:j=w@11 a:j=x@20",
                "k=v+null@1",
                "j=x+w@20");
    }

    @Test
    void recordInAGraceBuffer() {
        check(
                JoinRun.of(builder -> stream(builder, "a")
                        .leftJoin(
                                versioned(builder, "b"),
                                FRAGILE,
                                Joined.<String, String, String>as("join").withGracePeriod(TEN_MS))),
                "a:k=bad@1 a:k=v@2 a:j=x@20",
                "k=v+null@2");
    }

    @Test
    void finalResult() {
        check(
                JoinRun.of(builder -> stream(builder, "a")
                        .groupByKey()
                        .windowedBy(TimeWindows.ofSizeWithNoGrace(TEN_MS))
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .reduce((sum, value) -> value, Materialized.with(Serdes.String(), FRAGILE_TEXT))
                        .toStream()
                        .map((window, value) -> KeyValue.pair(window.key(), value))),
                "a:j=v@1 a:k=bad@2 a:j=x@10 a:j=y@20",
                "j=v@1",
                "j=x@10");
    }

    @Test
    void suppressedUpdate() {
        check(
                JoinRun.of(builder -> stream(builder, "a")
                        .toTable(Materialized.<String, String, KeyValueStore<Bytes, byte[]>>with(
                                        Serdes.String(), FRAGILE_TEXT)
                                .withCachingDisabled())
                        .suppress(Suppressed.untilTimeLimit(TEN_MS, Suppressed.BufferConfig.unbounded()))
                        .toStream()),
                "a:k=bad@1 a:m=v@2 a:j=x@20",
                "m=v@2");
    }

    private static void check(JoinRun failing, String inputs, String... results) {
        JoinRun skipping = failing.with(
                        StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG,
                        LogAndContinueProcessingExceptionHandler.class.getName())
                .with(StreamsConfig.ERRORS_DEAD_LETTER_QUEUE_TOPIC_NAME_CONFIG, "app-dead");
        assertThat(skipping.resultsOfOneRun(inputs)).containsExactly(results);
        assertThat(skipping.bytesIn("dead", inputs)).containsExactly(hex("k") + ">" + hex("bad"));
        assertThatThrownBy(() -> failing.resultsOfOneRun(inputs)).hasRootCauseMessage("unusable");
    }

    private static String checked(String value) {
        if (value.equals("bad")) {
            throw new IllegalStateException("unusable");
        }
        return value;
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(UTF_8));
    }
}
