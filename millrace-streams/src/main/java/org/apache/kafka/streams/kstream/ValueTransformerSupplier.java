package org.apache.kafka.streams.kstream;

import org.apache.kafka.streams.processor.ConnectedStoreProvider;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;

/**
 * Makes a new {@link ValueTransformer} at each call, because tasks must not share one.
 *
 * @deprecated use {@link FixedKeyProcessorSupplier} with {@link KStream#processValues}
 */
@Deprecated
@FunctionalInterface
public interface ValueTransformerSupplier<V, VR> extends ConnectedStoreProvider {
    ValueTransformer<V, VR> get();
}
