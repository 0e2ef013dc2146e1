package org.apache.kafka.streams.processor.api;

import java.util.function.Supplier;
import org.apache.kafka.streams.processor.ConnectedStoreProvider;

/** Creates a {@link FixedKeyProcessor} for each task. */
@FunctionalInterface
public interface FixedKeyProcessorSupplier<KIn, VIn, VOut>
        extends ConnectedStoreProvider, Supplier<FixedKeyProcessor<KIn, VIn, VOut>> {
    /** Returns a new processor on every call. */
    @Override
    FixedKeyProcessor<KIn, VIn, VOut> get();
}
