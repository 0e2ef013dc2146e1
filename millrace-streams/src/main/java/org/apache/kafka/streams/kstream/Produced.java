package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StreamPartitioner;

/**
 * How a stream is written to a topic. A serde left null is inherited from upstream, or else comes from the
 * application's settings. Each change alters this object and returns it.
 */
public class Produced<K, V> implements NamedOperation<Produced<K, V>> {
    protected Serde<K> keySerde;
    protected Serde<V> valueSerde;
    protected StreamPartitioner<? super K, ? super V> partitioner;
    protected String processorName;

    private Produced() {}

    protected Produced(Produced<K, V> produced) {
        requireNonNull(produced, "produced must not be null");
        keySerde = produced.keySerde;
        valueSerde = produced.valueSerde;
        partitioner = produced.partitioner;
        processorName = produced.processorName;
    }

    static <K, V> Produced<K, V> defaults() {
        return new Produced<>();
    }

    public static <K, V> Produced<K, V> with(Serde<K> keySerde, Serde<V> valueSerde) {
        return with(keySerde, valueSerde, null);
    }

    public static <K, V> Produced<K, V> with(
            Serde<K> keySerde, Serde<V> valueSerde, StreamPartitioner<? super K, ? super V> partitioner) {
        return new Produced<K, V>()
                .withKeySerde(keySerde)
                .withValueSerde(valueSerde)
                .withStreamPartitioner(partitioner);
    }

    /** Names the sink node. */
    public static <K, V> Produced<K, V> as(String processorName) {
        return new Produced<K, V>().withName(processorName);
    }

    public static <K, V> Produced<K, V> keySerde(Serde<K> keySerde) {
        return with(keySerde, null);
    }

    public static <K, V> Produced<K, V> valueSerde(Serde<V> valueSerde) {
        return with(null, valueSerde);
    }

    public static <K, V> Produced<K, V> streamPartitioner(StreamPartitioner<? super K, ? super V> partitioner) {
        return with(null, null, partitioner);
    }

    /** Chooses each record's partitions. By default the key's bytes are hashed, without any window. */
    public Produced<K, V> withStreamPartitioner(StreamPartitioner<? super K, ? super V> partitioner) {
        this.partitioner = partitioner;
        return this;
    }

    public Produced<K, V> withValueSerde(Serde<V> valueSerde) {
        this.valueSerde = valueSerde;
        return this;
    }

    public Produced<K, V> withKeySerde(Serde<K> keySerde) {
        this.keySerde = keySerde;
        return this;
    }

    @Override
    public Produced<K, V> withName(String name) {
        this.processorName = name;
        return this;
    }

    /** The name takes no part in equality. */
    @Override
    public boolean equals(Object o) {
        return o instanceof Produced<?, ?> other
                && Objects.equals(keySerde, other.keySerde)
                && Objects.equals(valueSerde, other.valueSerde)
                && Objects.equals(partitioner, other.partitioner);
    }

    @Override
    public int hashCode() {
        return Objects.hash(keySerde, valueSerde, partitioner);
    }
}
