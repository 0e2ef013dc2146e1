package org.apache.kafka.streams.kstream;

import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.api.Processor;

/**
 * A stateful mapping of records, which no operator takes any more.
 *
 * @deprecated use {@link Processor} with {@link KStream#process}
 */
@Deprecated
public interface Transformer<K, V, R> {
    /** Called before the first record. Look up stores and schedule punctuation here. */
    void init(ProcessorContext context);

    R transform(K key, V value);

    /** Releases what this object opened. Stores are closed by the library. */
    void close();
}
