package org.apache.kafka.streams.processor.api;

/** Where the source record of the current work was read. */
public interface RecordMetadata {
    String topic();

    int partition();

    long offset();
}
