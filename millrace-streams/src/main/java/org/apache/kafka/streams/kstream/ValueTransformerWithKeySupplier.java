package org.apache.kafka.streams.kstream;

import java.util.function.Supplier;
import org.apache.kafka.streams.processor.ConnectedStoreProvider;

/** Makes a new {@link ValueTransformerWithKey} at each call, because tasks must not share one. */
@FunctionalInterface
public interface ValueTransformerWithKeySupplier<K, V, VR>
        extends ConnectedStoreProvider, Supplier<ValueTransformerWithKey<K, V, VR>> {
    @Override
    ValueTransformerWithKey<K, V, VR> get();
}
