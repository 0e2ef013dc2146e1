package org.apache.kafka.streams.processor;

import java.util.function.Supplier;

/**
 * Makes a {@link Processor} for each task.
 *
 * @deprecated Use {@link org.apache.kafka.streams.processor.api.ProcessorSupplier}.
 */
@Deprecated
public interface ProcessorSupplier<K, V> extends ConnectedStoreProvider, Supplier<Processor<K, V>> {
    /** Returns a new processor for every call. */
    @Override
    Processor<K, V> get();
}
