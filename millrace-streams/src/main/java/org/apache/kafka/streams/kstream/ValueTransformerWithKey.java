package org.apache.kafka.streams.kstream;

import org.apache.kafka.streams.processor.ProcessorContext;

/** A mapping of values for {@link KTable#transformValues} that can use stores. It must not change keys or forward. */
public interface ValueTransformerWithKey<K, V, VR> {
    /** Called before the first record. Look up stores and schedule punctuation here. */
    void init(ProcessorContext context);

    VR transform(K readOnlyKey, V value);

    /** Releases what this object opened. Stores are closed by the library. */
    void close();
}
