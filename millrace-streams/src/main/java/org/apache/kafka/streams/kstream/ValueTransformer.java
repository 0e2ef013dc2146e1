package org.apache.kafka.streams.kstream;

import org.apache.kafka.streams.processor.ProcessorContext;

/**
 * A stateful mapping of values, which no operator takes any more.
 *
 * @deprecated use {@link KStream#processValues}
 */
@Deprecated
public interface ValueTransformer<V, VR> {
    /** Called before the first record. Look up stores and schedule punctuation here. */
    void init(ProcessorContext context);

    VR transform(V value);

    /** Releases what this object opened. Stores are closed by the library. */
    void close();
}
