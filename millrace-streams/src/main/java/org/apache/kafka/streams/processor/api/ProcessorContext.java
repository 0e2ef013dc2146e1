package org.apache.kafka.streams.processor.api;

/** The context of a {@link Processor}, through which it passes records on. */
public interface ProcessorContext<KForward, VForward> extends ProcessingContext {
    /** Passes a record to every child, each of which handles it before this returns. */
    <K extends KForward, V extends VForward> void forward(Record<K, V> record);

    /** Passes a record to the named child only. */
    <K extends KForward, V extends VForward> void forward(Record<K, V> record, String childName);
}
