package io.millrace.compat;

import org.apache.kafka.streams.processor.Processor;
import org.apache.kafka.streams.processor.ProcessorSupplier;

/** As the type of a parameter, it lets no lambda and no object match a method that is kept only for compiled callers. */
@SuppressWarnings("deprecation")
public final class BinaryOnly<K, V> implements ProcessorSupplier<K, V> {
    private BinaryOnly() {}

    @Override
    public Processor<K, V> get() {
        throw new AssertionError("There are no instances.");
    }
}
