package io.millrace.state.memory;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreKind;
import io.millrace.state.changelog.ChangelogRecords;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Says in a changelog record what a store holds under the key of another. */
final class Restatement {
    private Restatement() {}

    /** Versions and duplicates only add up: no record takes one back, and a stray replaces none that differs. */
    static boolean isPossibleFor(WriteBackStore store) {
        return store.layout.kind != StoreKind.VERSIONED && !store.spec.shape().keepsDuplicates();
    }

    static ProducerRecord<byte[], byte[]> of(WriteBackStore store, ConsumerRecord<byte[], byte[]> other) {
        TopicPartition log = new TopicPartition(other.topic(), other.partition());
        Row row = rowAt(store, other.key());
        Header[] headers = row != null && store.layout.keepsHeaders
                ? row.headers()
                : other.headers().toArray();
        return row == null
                ? ChangelogRecords.of(log, other.key(), null, other.timestamp(), headers)
                : ChangelogRecords.of(log, other.key(), row.value(), row.timestampMs(), headers);
    }

    private static @Nullable Row rowAt(WriteBackStore store, byte[] changelogKey) {
        RowLayout layout = store.layout;
        if (layout.kind == StoreKind.KEY_VALUE) {
            return store.get(changelogKey, 0, 0, Reader.OWNER);
        }
        Entry address = layout.readInKeyOrder(ByteBuffer.wrap(changelogKey));
        Query run = Query.run(address.key, address.time, address.time, Long.MAX_VALUE, true);
        try (RowIterator rows = store.scanKept(run, Reader.OWNER)) {
            while (rows.hasNext()) {
                Row row = rows.next();
                if (layout.kind == StoreKind.WINDOW || row.startMs() == address.minor) {
                    return row;
                }
            }
            return null;
        }
    }
}
