package org.apache.kafka.streams.processor;

import io.millrace.compat.AnyProcessor;

/**
 * A processor that gets keys and values, and finds the rest of a record in its context.
 *
 * @deprecated Use {@link org.apache.kafka.streams.processor.api.Processor}.
 */
@Deprecated
public interface Processor<K, V> extends AnyProcessor<K, V> {
    /** Called once, before the first record. */
    void init(ProcessorContext context);

    void process(K key, V value);

    /** Called when the task stops. The engine closes the stores. */
    void close();
}
