package org.apache.kafka.streams.processor.api;

/** Handles the records of one task at one node, without changing their keys. One thread at a time calls it. */
@FunctionalInterface
public interface FixedKeyProcessor<KIn, VIn, VOut> {
    /** Called before the first record, once the stores are ready, and again if the task is reopened. */
    default void init(FixedKeyProcessorContext<KIn, VOut> context) {}

    void process(FixedKeyRecord<KIn, VIn> record);

    /** Releases what the processor opened itself. The engine closes the stores. */
    default void close() {}
}
