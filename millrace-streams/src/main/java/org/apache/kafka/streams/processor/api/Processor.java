package org.apache.kafka.streams.processor.api;

import io.millrace.compat.AnyProcessor;

/** Handles the records of one task at one node. One thread at a time calls it. */
@FunctionalInterface
public interface Processor<KIn, VIn, KOut, VOut> extends AnyProcessor<KIn, VIn> {
    /** Called before the first record, once the stores are ready, and again if the task is reopened. */
    default void init(ProcessorContext<KOut, VOut> context) {}

    void process(Record<KIn, VIn> record);

    /** Releases what the processor opened itself. The engine closes the stores. */
    default void close() {}
}
