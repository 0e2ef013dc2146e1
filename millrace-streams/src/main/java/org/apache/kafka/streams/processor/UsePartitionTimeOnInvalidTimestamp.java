package org.apache.kafka.streams.processor;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.errors.StreamsException;

/** Uses each record's own timestamp, and replaces a negative one by the highest seen in its partition. */
public class UsePartitionTimeOnInvalidTimestamp extends ExtractRecordMetadataTimestamp {
    @Override
    public long onInvalidTimestamp(ConsumerRecord<Object, Object> record, long recordTimestamp, long partitionTime)
            throws StreamsException {
        if (partitionTime < 0) {
            throw new StreamsException(
                    describe(record, recordTimestamp) + ", and its partition has had no valid one to use instead."
                            + " Set default.timestamp.extractor to an extractor that repairs or skips such records.");
        }
        return partitionTime;
    }
}
