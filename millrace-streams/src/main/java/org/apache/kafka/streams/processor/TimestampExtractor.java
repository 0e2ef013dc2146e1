package org.apache.kafka.streams.processor;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Gives each input record its time. */
@FunctionalInterface
public interface TimestampExtractor {
    /**
     * Returns milliseconds since the epoch, or a negative number to skip the record.
     *
     * @param partitionTime the highest timestamp extracted from this partition so far, or -1 if there is none
     */
    long extract(ConsumerRecord<Object, Object> record, long partitionTime);
}
