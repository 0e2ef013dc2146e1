package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import org.apache.kafka.common.serialization.Serde;

/**
 * The name and serdes of the repartition topic that a grouping may need. A serde left null comes from the application's
 * settings: only a grouping without options inherits the stream's. Immutable.
 */
public class Grouped<K, V> implements NamedOperation<Grouped<K, V>> {
    protected final Serde<K> keySerde;
    protected final Serde<V> valueSerde;
    protected final String name;

    private Grouped(String name, Serde<K> keySerde, Serde<V> valueSerde) {
        this.name = name;
        this.keySerde = keySerde;
        this.valueSerde = valueSerde;
    }

    protected Grouped(Grouped<K, V> grouped) {
        this(requireNonNull(grouped, "grouped must not be null").name, grouped.keySerde, grouped.valueSerde);
    }

    static <K, V> Grouped<K, V> defaults() {
        return as(null);
    }

    /** Calls the topic {@code <application.id>-<name>-repartition}. */
    public static <K, V> Grouped<K, V> as(String name) {
        return with(name, null, null);
    }

    public static <K, V> Grouped<K, V> keySerde(Serde<K> keySerde) {
        return with(keySerde, null);
    }

    public static <K, V> Grouped<K, V> valueSerde(Serde<V> valueSerde) {
        return with(null, valueSerde);
    }

    public static <K, V> Grouped<K, V> with(String name, Serde<K> keySerde, Serde<V> valueSerde) {
        return new Grouped<>(name, keySerde, valueSerde);
    }

    public static <K, V> Grouped<K, V> with(Serde<K> keySerde, Serde<V> valueSerde) {
        return with(null, keySerde, valueSerde);
    }

    @Override
    public Grouped<K, V> withName(String name) {
        return with(name, keySerde, valueSerde);
    }

    public Grouped<K, V> withKeySerde(Serde<K> keySerde) {
        return with(name, keySerde, valueSerde);
    }

    public Grouped<K, V> withValueSerde(Serde<V> valueSerde) {
        return with(name, keySerde, valueSerde);
    }
}
