package io.millrace.conformance.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.SerdeKind;
import io.millrace.conformance.scenario.Option.WindowKind;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.jspecify.annotations.Nullable;

/** The functions and serdes that a user would give one node. Each result follows from the arguments alone. */
record UserCode(Scenario scenario, Node node, Journal journal) {
    private static final int MAX_VALUE_CHARS = 40;

    <T> T get(Option<T> option) {
        return node.get(option);
    }

    UserCode of(Node other) {
        return new UserCode(scenario, other, journal);
    }

    Named named() {
        return Named.as(node.name());
    }

    void observe(String line) {
        journal.observe(node.name(), line);
    }

    /** Null leaves the choice to the engine. */
    @Nullable
    TextSerde keySerde() {
        return serde(get(Option.KEY_SERDE), true);
    }

    /** For a node below a windowed aggregation, whose keys are windowed too. */
    @SuppressWarnings("unchecked")
    Serde<Object> windowedKeySerde() {
        Node aggregation = node;
        while (aggregation.get(Option.WINDOW) == WindowKind.NONE) {
            aggregation = scenario.input(aggregation, 0);
        }
        Serde<Object> inner = Objects.requireNonNullElse(keySerde(), plainSerde(true));
        Serde<?> windowed = switch (aggregation.get(Option.WINDOW)) {
            case SESSION -> new WindowedSerdes.SessionWindowedSerde<>(inner);
            case UNLIMITED -> new WindowedSerdes.TimeWindowedSerde<>(inner, Long.MAX_VALUE);
            default -> new WindowedSerdes.TimeWindowedSerde<>(inner, aggregation.get(Option.SIZE_MS));
        };
        return (Serde<Object>) windowed;
    }

    @Nullable
    TextSerde valueSerde() {
        return serde(get(Option.VALUE_SERDE), false);
    }

    TextSerde plainSerde(boolean forKey) {
        return new TextSerde(SerdeKind.PLAIN, forKey, scenario.settings(), journal);
    }

    private @Nullable TextSerde serde(SerdeKind kind, boolean forKey) {
        return kind == SerdeKind.INHERITED ? null : new TextSerde(kind, forKey, scenario.settings(), journal);
    }

    @Nullable
    TimestampExtractor extractor() {
        return switch (get(Option.EXTRACTOR)) {
            case RECORD -> null;
            case SHIFTED ->
                (record, partitionTimeMs) ->
                        record.timestamp() + dice(record.key(), record.value()).nextInt(12);
            case PARTITION_TIME -> (record, partitionTimeMs) -> Math.max(record.timestamp(), partitionTimeMs + 1);
            case SOMETIMES_NEGATIVE ->
                (record, partitionTimeMs) -> record.timestamp() % 5 == 0 ? -1 : record.timestamp();
        };
    }

    SplittableRandom dice(@Nullable Object first, @Nullable Object second) {
        return new SplittableRandom(
                (Text.of(first).hashCode() * 1_000_003L + Text.of(second).hashCode()) * 31 + get(Option.SALT));
    }

    Object key(String text) {
        return scenario.settings().get(Option.BYTE_KEYS) ? text.getBytes(UTF_8) : text;
    }

    Object anyKey(SplittableRandom dice) {
        return key(Scenario.KEYS.get(dice.nextInt(Scenario.KEYS.size())));
    }

    boolean test(@Nullable Object key, @Nullable Object value) {
        SplittableRandom dice = diceOrFailure(key, value);
        return dice.nextInt(10) < 7;
    }

    @Nullable
    Object newKey(@Nullable Object key, @Nullable Object value) {
        SplittableRandom dice = diceOrFailure(key, value);
        return returnsNull(dice) ? null : key(Scenario.KEYS.get(dice.nextInt(4)));
    }

    @Nullable
    Object newValue(@Nullable Object key, @Nullable Object value) {
        return returnsNull(diceOrFailure(key, value)) ? null : shortened(prefix(key) + Text.of(value) + "M");
    }

    KeyValue<Object, Object> newPair(@Nullable Object key, @Nullable Object value) {
        return KeyValue.pair(newKey(key, value), newValue(null, value));
    }

    List<Object> newValues(@Nullable Object key, @Nullable Object value) {
        List<Object> values = new ArrayList<>();
        for (int left = dice(key, value).nextInt(3); left > 0; left--) {
            values.add(newValue(key, Text.of(value) + left));
        }
        return values;
    }

    List<KeyValue<Object, Object>> newPairs(@Nullable Object key, @Nullable Object value) {
        return newValues(null, value).stream()
                .map(item -> KeyValue.<Object, Object>pair(newKey(key, item), item))
                .toList();
    }

    @Nullable
    Object join(@Nullable Object key, @Nullable Object left, @Nullable Object right) {
        if (node.operator() == Operator.STREAM_JOIN && (left == null || right == null)) {
            journal.add(Trace.Kind.EVIDENCE, node.name(), "unmatched");
        }
        return returnsNull(diceOrFailure(left, right))
                ? null
                : shortened(prefix(key) + "(" + Text.of(left) + "&" + Text.of(right) + ")");
    }

    Object initial() {
        return new MutableText("0".getBytes(UTF_8));
    }

    /** Counts stay {@code Long}s, because a reduction of them inherits their serde. */
    @Nullable
    Object reduce(char sign, @Nullable Object total, @Nullable Object value) {
        if (total instanceof Long sum && value instanceof Long count) {
            return sign == '-' ? sum - count : sum + count;
        }
        return fold(sign, total, value);
    }

    @Nullable
    Object fold(char sign, @Nullable Object total, @Nullable Object value) {
        if (returnsNull(diceOrFailure(total, value))) {
            return null;
        }
        String folded = shortened(Text.of(total) + sign + Text.of(value));
        if (get(Option.MUTATES) && total instanceof MutableText mutable) {
            return mutable.set(folded);
        }
        return folded;
    }

    SplittableRandom diceOrFailure(@Nullable Object first, @Nullable Object second) {
        SplittableRandom dice = dice(first, second);
        if (dice.nextInt(12) == 0 && get(Option.THROWS)) {
            throw new PlantedFailure();
        }
        return dice;
    }

    private boolean returnsNull(SplittableRandom dice) {
        return dice.nextInt(6) == 0 && get(Option.RETURNS_NULLS);
    }

    private static String prefix(@Nullable Object key) {
        return key == null ? "" : Text.of(key) + ":";
    }

    /** Keeps values from growing without bound, while any change to one still shows. */
    static String shortened(String text) {
        return text.length() <= MAX_VALUE_CHARS
                ? text
                : Integer.toHexString(text.hashCode()) + "~" + text.substring(text.length() - MAX_VALUE_CHARS / 2);
    }
}
