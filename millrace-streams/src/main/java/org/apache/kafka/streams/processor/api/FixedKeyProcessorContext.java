package org.apache.kafka.streams.processor.api;

/** The context of a {@link FixedKeyProcessor}, through which it passes records on. */
public interface FixedKeyProcessorContext<KForward, VForward> extends ProcessingContext {
    /** Passes a record to every child, each of which handles it before this returns. */
    <K extends KForward, V extends VForward> void forward(FixedKeyRecord<K, V> record);

    /** Passes a record to the named child only. */
    <K extends KForward, V extends VForward> void forward(FixedKeyRecord<K, V> record, String childName);
}
