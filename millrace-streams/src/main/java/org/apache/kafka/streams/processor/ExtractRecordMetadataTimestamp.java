package org.apache.kafka.streams.processor;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Uses the timestamp that Kafka stores with a record, and leaves negative ones to the subclass. */
abstract class ExtractRecordMetadataTimestamp implements TimestampExtractor {
    @Override
    public long extract(ConsumerRecord<Object, Object> record, long partitionTime) {
        long timestamp = record.timestamp();
        return timestamp < 0 ? onInvalidTimestamp(record, timestamp, partitionTime) : timestamp;
    }

    /** Returns the timestamp to use in place of a negative one. */
    public abstract long onInvalidTimestamp(
            ConsumerRecord<Object, Object> record, long recordTimestamp, long partitionTime);

    static String describe(ConsumerRecord<Object, Object> record, long timestamp) {
        return "The record at topic %s, partition %d, offset %d has the invalid (negative) timestamp %d"
                .formatted(record.topic(), record.partition(), record.offset(), timestamp);
    }
}
