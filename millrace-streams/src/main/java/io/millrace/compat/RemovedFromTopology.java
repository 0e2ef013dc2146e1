package io.millrace.compat;

import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.Processor;
import org.apache.kafka.streams.processor.ProcessorSupplier;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The methods of {@link Topology} that Kafka Streams 4.0 removed.
 *
 * @param <S> see {@link AnyProcessor}
 */
@SuppressWarnings("deprecation")
public interface RemovedFromTopology<S extends ProcessorSupplier<?, ?>> {
    /**
     * Adds a {@link Processor} of the old API below its parents.
     *
     * @deprecated Use a processor of the package {@code processor.api}.
     */
    @Deprecated
    default Topology addProcessor(String name, Supplier<? extends AnyProcessor<?, ?>> supplier, String... parentNames) {
        return ((Topology) this)
                .addProcessor(name, OldProcessor.<Object, Object, Void, Void>suppliedBy(supplier), parentNames);
    }

    /** @deprecated The signature that compiled callers link against. */
    @Deprecated
    default Topology addProcessor(String name, S supplier, String... parentNames) {
        return addProcessor(name, RemovedFromTopology.<Object, Object>forSources(supplier), parentNames);
    }

    /**
     * Adds a global store that a {@link Processor} of the old API fills.
     *
     * @deprecated Use a processor of the package {@code processor.api}.
     */
    @Deprecated
    default <K, V> Topology addGlobalStore(
            StoreBuilder<?> store,
            String sourceName,
            Deserializer<K> keys,
            Deserializer<V> values,
            String topic,
            String processorName,
            Supplier<? extends AnyProcessor<K, V>> supplier) {
        return addGlobalStore(store, sourceName, null, keys, values, topic, processorName, supplier);
    }

    /** @deprecated The signature that compiled callers link against. */
    @Deprecated
    default <K, V> Topology addGlobalStore(
            StoreBuilder<?> store,
            String sourceName,
            Deserializer<K> keys,
            Deserializer<V> values,
            String topic,
            String processorName,
            S supplier) {
        return addGlobalStore(
                store, sourceName, keys, values, topic, processorName, RemovedFromTopology.<K, V>forSources(supplier));
    }

    /**
     * Adds a global store that a {@link Processor} of the old API fills, with this timestamp extractor.
     *
     * @deprecated Use a processor of the package {@code processor.api}.
     */
    @Deprecated
    default <K, V> Topology addGlobalStore(
            StoreBuilder<?> store,
            String sourceName,
            @Nullable TimestampExtractor extractor,
            Deserializer<K> keys,
            Deserializer<V> values,
            String topic,
            String processorName,
            Supplier<? extends AnyProcessor<K, V>> supplier) {
        var present = OldProcessor.<K, V, Void, Void>suppliedBy(supplier);
        return ((Topology) this)
                .addGlobalStore(store, sourceName, extractor, keys, values, topic, processorName, present);
    }

    /** @deprecated The signature that compiled callers link against. */
    @Deprecated
    default <K, V> Topology addGlobalStore(
            StoreBuilder<?> store,
            String sourceName,
            @Nullable TimestampExtractor extractor,
            Deserializer<K> keys,
            Deserializer<V> values,
            String topic,
            String processorName,
            S supplier) {
        return addGlobalStore(
                store,
                sourceName,
                extractor,
                keys,
                values,
                topic,
                processorName,
                RemovedFromTopology.<K, V>forSources(supplier));
    }

    @SuppressWarnings("unchecked") // The compiled caller's signature has matched the types.
    private static <K, V> Supplier<? extends AnyProcessor<K, V>> forSources(ProcessorSupplier<?, ?> supplier) {
        return (ProcessorSupplier<K, V>) supplier;
    }
}
