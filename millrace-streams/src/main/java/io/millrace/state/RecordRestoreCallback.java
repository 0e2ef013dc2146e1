package io.millrace.state;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.processor.StateRestoreCallback;

/** A restore callback of ours, which is given whole records because it needs their timestamps and headers. */
@FunctionalInterface
public interface RecordRestoreCallback extends StateRestoreCallback {
    void restoreRecords(List<ConsumerRecord<byte[], byte[]>> records);

    @Override
    default void restore(byte[] key, byte[] value) {
        throw new UnsupportedOperationException("This callback restores through restoreRecords");
    }
}
