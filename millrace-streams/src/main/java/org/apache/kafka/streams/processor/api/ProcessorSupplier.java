package org.apache.kafka.streams.processor.api;

import java.util.function.Supplier;
import org.apache.kafka.streams.processor.ConnectedStoreProvider;

/** Creates a {@link Processor} for each task. */
@FunctionalInterface
public interface ProcessorSupplier<KIn, VIn, KOut, VOut>
        extends ConnectedStoreProvider, Supplier<Processor<KIn, VIn, KOut, VOut>> {
    /** Returns a new processor on every call. */
    @Override
    Processor<KIn, VIn, KOut, VOut> get();
}
