package io.millrace.state;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.processor.StateRestoreCallback;

/** Restores a registered store that needs the timestamps or headers of its log's records. */
@FunctionalInterface
public interface RecordRestoreCallback extends StateRestoreCallback {
    /** The records are of one partition, in order, and all have a key. */
    void restoreRecords(List<ConsumerRecord<byte[], byte[]>> records);

    @Override
    default void restore(byte[] key, byte[] value) {
        restoreRecords(List.of(new ConsumerRecord<>("", 0, -1, key, value)));
    }
}
