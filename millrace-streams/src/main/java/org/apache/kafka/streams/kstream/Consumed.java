package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.TimestampExtractor;

/** How a topic is read. Whatever is left null comes from the application's settings. Each change returns a copy. */
public class Consumed<K, V> implements NamedOperation<Consumed<K, V>> {
    protected Serde<K> keySerde;
    protected Serde<V> valueSerde;
    protected TimestampExtractor timestampExtractor;

    /**
     * The policy as it was given, if in the old form.
     *
     * @deprecated {@link #resetPolicy} holds it in either case
     */
    @Deprecated
    protected Topology.AutoOffsetReset legacyResetPolicy;

    protected AutoOffsetReset resetPolicy;
    protected String processorName;

    private Consumed() {}

    protected Consumed(Consumed<K, V> consumed) {
        requireNonNull(consumed, "consumed must not be null");
        keySerde = consumed.keySerde;
        valueSerde = consumed.valueSerde;
        timestampExtractor = consumed.timestampExtractor;
        legacyResetPolicy = consumed.legacyResetPolicy;
        resetPolicy = consumed.resetPolicy;
        processorName = consumed.processorName;
    }

    /**
     * Sets everything but the name.
     *
     * @deprecated use {@link #with(Serde, Serde, TimestampExtractor, AutoOffsetReset)}
     */
    @Deprecated
    public static <K, V> Consumed<K, V> with(
            Serde<K> keySerde,
            Serde<V> valueSerde,
            TimestampExtractor timestampExtractor,
            Topology.AutoOffsetReset resetPolicy) {
        return with(keySerde, valueSerde)
                .withTimestampExtractor(timestampExtractor)
                .withOffsetResetPolicy(resetPolicy);
    }

    public static <K, V> Consumed<K, V> with(
            Serde<K> keySerde,
            Serde<V> valueSerde,
            TimestampExtractor timestampExtractor,
            AutoOffsetReset resetPolicy) {
        return with(keySerde, valueSerde)
                .withTimestampExtractor(timestampExtractor)
                .withOffsetResetPolicy(resetPolicy);
    }

    public static <K, V> Consumed<K, V> with(Serde<K> keySerde, Serde<V> valueSerde) {
        return new Consumed<K, V>().withKeySerde(keySerde).withValueSerde(valueSerde);
    }

    public static <K, V> Consumed<K, V> with(TimestampExtractor timestampExtractor) {
        return new Consumed<K, V>().withTimestampExtractor(timestampExtractor);
    }

    /**
     * Sets only the reset policy.
     *
     * @deprecated use {@link #with(AutoOffsetReset)}
     */
    @Deprecated
    public static <K, V> Consumed<K, V> with(Topology.AutoOffsetReset resetPolicy) {
        return new Consumed<K, V>().withOffsetResetPolicy(resetPolicy);
    }

    public static <K, V> Consumed<K, V> with(AutoOffsetReset resetPolicy) {
        return new Consumed<K, V>().withOffsetResetPolicy(resetPolicy);
    }

    /** Names the source node. */
    public static <K, V> Consumed<K, V> as(String processorName) {
        return new Consumed<K, V>().withName(processorName);
    }

    public Consumed<K, V> withKeySerde(Serde<K> keySerde) {
        return copyWith(copy -> copy.keySerde = keySerde);
    }

    public Consumed<K, V> withValueSerde(Serde<V> valueSerde) {
        return copyWith(copy -> copy.valueSerde = valueSerde);
    }

    /** Sets where a record's event time comes from. */
    public Consumed<K, V> withTimestampExtractor(TimestampExtractor timestampExtractor) {
        return copyWith(copy -> copy.timestampExtractor = timestampExtractor);
    }

    /**
     * Sets where reading begins when no valid offset is committed.
     *
     * @deprecated use {@link #withOffsetResetPolicy(AutoOffsetReset)}
     */
    @Deprecated
    public Consumed<K, V> withOffsetResetPolicy(Topology.AutoOffsetReset resetPolicy) {
        return copyWith(copy -> {
            copy.legacyResetPolicy = resetPolicy;
            copy.resetPolicy = resetPolicy == null
                    ? null
                    : switch (resetPolicy) {
                        case EARLIEST -> AutoOffsetReset.earliest();
                        case LATEST -> AutoOffsetReset.latest();
                    };
        });
    }

    /** Sets where reading begins when no valid offset is committed. */
    public Consumed<K, V> withOffsetResetPolicy(AutoOffsetReset resetPolicy) {
        return copyWith(copy -> {
            copy.legacyResetPolicy = null;
            copy.resetPolicy = resetPolicy;
        });
    }

    @Override
    public Consumed<K, V> withName(String processorName) {
        return copyWith(copy -> copy.processorName = processorName);
    }

    private Consumed<K, V> copyWith(Consumer<Consumed<K, V>> change) {
        var copy = new Consumed<>(this);
        change.accept(copy);
        return copy;
    }

    /** The name takes no part in equality. */
    @Override
    public boolean equals(Object o) {
        return o instanceof Consumed<?, ?> other
                && Objects.equals(keySerde, other.keySerde)
                && Objects.equals(valueSerde, other.valueSerde)
                && Objects.equals(timestampExtractor, other.timestampExtractor)
                && legacyResetPolicy == other.legacyResetPolicy
                && Objects.equals(resetPolicy, other.resetPolicy);
    }

    @Override
    public int hashCode() {
        return Objects.hash(keySerde, valueSerde, timestampExtractor, legacyResetPolicy, resetPolicy);
    }
}
