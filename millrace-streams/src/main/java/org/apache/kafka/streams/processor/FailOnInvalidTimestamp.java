package org.apache.kafka.streams.processor;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.errors.StreamsException;

/** Uses each record's own timestamp, and fails on a negative one. This is the default. */
public class FailOnInvalidTimestamp extends ExtractRecordMetadataTimestamp {
    @Override
    public long onInvalidTimestamp(ConsumerRecord<Object, Object> record, long recordTimestamp, long partitionTime)
            throws StreamsException {
        throw new StreamsException(describe(record, recordTimestamp)
                + ". Set default.timestamp.extractor to an extractor that repairs or skips such records.");
    }
}
