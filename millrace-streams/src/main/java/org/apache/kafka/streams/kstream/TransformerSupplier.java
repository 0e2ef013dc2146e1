package org.apache.kafka.streams.kstream;

import java.util.function.Supplier;
import org.apache.kafka.streams.processor.ConnectedStoreProvider;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;

/**
 * Makes a new {@link Transformer} at each call, because tasks must not share one.
 *
 * @deprecated use {@link ProcessorSupplier} with {@link KStream#process}
 */
@Deprecated
@FunctionalInterface
public interface TransformerSupplier<K, V, R> extends ConnectedStoreProvider, Supplier<Transformer<K, V, R>> {
    @Override
    Transformer<K, V, R> get();
}
