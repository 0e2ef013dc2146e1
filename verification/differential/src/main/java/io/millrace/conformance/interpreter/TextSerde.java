package io.millrace.conformance.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.ArrayUse;
import io.millrace.conformance.scenario.Option.SerdeKind;
import io.millrace.conformance.scenario.Options;
import io.millrace.conformance.scenario.Step;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Writes any key or value as its text, with the quirks of its {@link SerdeKind} and {@link ArrayUse}. Values come back mutable. */
record TextSerde(SerdeKind kind, boolean forKey, Options settings, Journal journal)
        implements Serde<Object>, Serializer<Object>, Deserializer<Object> {
    static final String SETTINGS_CONFIG = "conformance.settings";
    private static final char TAG = '#';

    @Override
    public byte @Nullable [] serialize(@Nullable String topic, @Nullable Object item) {
        return serialize(topic, new RecordHeaders(), item);
    }

    @Override
    public byte @Nullable [] serialize(@Nullable String topic, Headers headers, @Nullable Object item) {
        if (item == null) {
            return null;
        }
        String text = Text.of(item);
        switch (kind) {
            case LOSSY -> text = text.toLowerCase(Locale.ROOT);
            case TOPIC_TAGGED -> text += tag(topic);
            case WRITES_HEADERS -> {
                // How often an engine serializes one record is not defined, so doing it twice must leave no mark.
                String name = forKey ? "key-type" : "value-type";
                if (!journal.isInspecting() && headers.lastHeader(name) == null) {
                    headers.add(name, new byte[] {'t'});
                }
            }
            case FRAGILE -> {
                if (text.hashCode() % 5 == 0) {
                    throw new PlantedFailure();
                }
            }
            default -> {}
        }
        byte[] bytes = text.getBytes(UTF_8);
        return switch (arrayUse()) {
            case FRESH -> bytes;
            case REUSED -> journal.scratch().holding(bytes);
            case WRAPPED -> {
                Object own = item instanceof MutableText value ? value.array() : item;
                yield own instanceof byte[] array && Arrays.equals(array, bytes) ? array : bytes;
            }
        };
    }

    private ArrayUse arrayUse() {
        return settings.get(forKey ? Option.KEY_ARRAYS : Option.VALUE_ARRAYS);
    }

    @Override
    public @Nullable Object deserialize(@Nullable String topic, byte @Nullable [] bytes) {
        return deserialize(topic, new RecordHeaders(), bytes);
    }

    @Override
    public @Nullable Object deserialize(@Nullable String topic, Headers headers, byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        String written = new String(bytes, UTF_8);
        if (written.equals(Step.POISON)) {
            throw new PlantedFailure();
        }
        if (arrayUse() == ArrayUse.REUSED) {
            Scratch.spoil(bytes);
        }
        int tagAt = written.indexOf(TAG);
        String text = tagAt < 0 ? written : written.substring(0, tagAt);
        if (forKey) {
            return settings.get(Option.BYTE_KEYS) ? arrayOf(text, bytes) : text;
        }
        StringBuilder value = new StringBuilder(text);
        if (kind == SerdeKind.TOPIC_TAGGED && tagAt >= 0 && !written.endsWith(tag(topic))) {
            value.append("?otherTopic");
        }
        if (kind == SerdeKind.READS_HEADERS && !journal.isInspecting()) {
            Header header = headers.lastHeader("h");
            String mark = header == null ? "" : "^" + Text.of(header.value());
            if (!text.endsWith(mark)) {
                value.append(mark);
            }
        }
        return new MutableText(arrayOf(value.toString(), bytes));
    }

    private byte[] arrayOf(String text, byte[] given) {
        byte[] bytes = text.getBytes(UTF_8);
        return arrayUse() == ArrayUse.WRAPPED && Arrays.equals(bytes, given) ? given : bytes;
    }

    private static String tag(@Nullable String topic) {
        return TAG + String.valueOf(topic);
    }

    @Override
    public Serializer<Object> serializer() {
        return this;
    }

    @Override
    public Deserializer<Object> deserializer() {
        return this;
    }

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {}

    @Override
    public void close() {}

    /** The application's default serde, which works only once the engine has configured it. */
    public static final class Default implements Serde<Object> {
        private @Nullable TextSerde configured;

        @Override
        public void configure(Map<String, ?> configs, boolean isKey) {
            Options settings = (Options) Objects.requireNonNull(configs.get(SETTINGS_CONFIG));
            SerdeKind kind = settings.get(isKey ? Option.KEY_SERDE : Option.VALUE_SERDE);
            configured = new TextSerde(kind, isKey, settings, Journal.in(configs));
        }

        @Override
        public Serializer<Object> serializer() {
            return Objects.requireNonNull(configured, "The default serde was not configured");
        }

        @Override
        public Deserializer<Object> deserializer() {
            return Objects.requireNonNull(configured, "The default serde was not configured");
        }
    }
}
