package org.apache.kafka.streams.errors;

import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.TaskId;

/** Tells an exception handler where a failure happened. */
public interface ErrorHandlerContext {
    /** The source topic, or null if the work did not start with a record, as in a punctuation. */
    String topic();

    /** The source partition, or -1 if there is no source record. */
    int partition();

    /** The source offset, or -1 if there is no source record. */
    long offset();

    long timestamp();

    Headers headers();

    /** The name of the node that failed. */
    String processorNodeId();

    TaskId taskId();

    /** The key of the source record as it was read, or null if it is not available. */
    default byte[] sourceRawKey() {
        return null;
    }

    /** The value of the source record as it was read, or null if it is not available. */
    default byte[] sourceRawValue() {
        return null;
    }
}
