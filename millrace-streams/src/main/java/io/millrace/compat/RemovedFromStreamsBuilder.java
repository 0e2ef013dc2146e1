package io.millrace.compat;

import java.util.function.Supplier;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.processor.Processor;
import org.apache.kafka.streams.processor.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * The methods of {@link StreamsBuilder} that Kafka Streams 4.0 removed.
 *
 * @param <S> see {@link AnyProcessor}
 */
@SuppressWarnings("deprecation")
public interface RemovedFromStreamsBuilder<S extends ProcessorSupplier<?, ?>> {
    /**
     * Adds a global store that a {@link Processor} of the old API fills.
     *
     * @deprecated Use a processor of the package {@code processor.api}.
     */
    @Deprecated
    default <K, V> StreamsBuilder addGlobalStore(
            StoreBuilder<?> store,
            String topic,
            Consumed<K, V> consumed,
            Supplier<? extends AnyProcessor<K, V>> supplier) {
        return ((StreamsBuilder) this)
                .addGlobalStore(store, topic, consumed, OldProcessor.<K, V, Void, Void>suppliedBy(supplier));
    }

    /** @deprecated The signature that compiled callers link against. */
    @Deprecated
    default <K, V> StreamsBuilder addGlobalStore(
            StoreBuilder<?> store, String topic, Consumed<K, V> consumed, S supplier) {
        return ((StreamsBuilder) this)
                .addGlobalStore(store, topic, consumed, OldProcessor.<K, V, Void, Void>suppliedBy(supplier));
    }
}
