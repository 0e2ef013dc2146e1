package org.apache.kafka.streams.processor;

import org.apache.kafka.common.header.Headers;

/** Describes the record being processed and where it came from. */
public interface RecordContext {
    /** The source topic, or null if the work did not start with a record, as in a punctuation. */
    String topic();

    /** The source partition, or -1 if there is no source record. */
    int partition();

    /** The source offset, or -1 if there is no source record. */
    long offset();

    long timestamp();

    Headers headers();

    /** The key of the source record as it was read, or null if it is not available. */
    default byte[] sourceRawKey() {
        return null;
    }

    /** The value of the source record as it was read, or null if it is not available. */
    default byte[] sourceRawValue() {
        return null;
    }
}
