package io.millrace.state.memory;

import io.millrace.state.StoreKind;
import io.millrace.state.changelog.ChangelogRecords;
import io.millrace.state.changelog.SealedRecords;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** A built-in store's sealed rows as changelog records, which are built by the thread that reads them. */
record LoggedRows(TopicPartition changelog, SealedRows rows, long bytes, int largestBytes) implements SealedRecords {
    @Override
    public void forEachPut(Consumer<ProducerRecord<byte[], byte[]>> to) {
        forEach(/* deletions= */ false, to);
    }

    @Override
    public void forEachDeletion(Consumer<ProducerRecord<byte[], byte[]>> to) {
        forEach(/* deletions= */ true, to);
    }

    @Override
    public long oldestPutMs(String topic) {
        long oldestMs = Long.MAX_VALUE;
        if (topic.equals(changelog.topic())) {
            for (int i = 0; i < rows.size(); i++) {
                if (!isDeletion(i) && rows.timestampMs(i) >= 0) {
                    oldestMs = Math.min(oldestMs, rows.timestampMs(i));
                }
            }
        }
        return oldestMs;
    }

    /** A versioned tombstone is a version. If it came after later ones, a restore could reject it as too old. */
    private boolean isDeletion(int row) {
        return rows.isDeleted(row) && rows.layout.kind != StoreKind.VERSIONED;
    }

    private void forEach(boolean deletions, Consumer<ProducerRecord<byte[], byte[]>> to) {
        for (int i = 0; i < rows.size(); i++) {
            if (!deletions) {
                Prefetch.sealed(rows, i);
            }
            if (deletions == isDeletion(i)) {
                byte[] key = rows.layout.changelogKey(rows.key(i), rows.time(i), rows.minor(i));
                to.accept(ChangelogRecords.of(changelog, key, rows.value(i), rows.timestampMs(i), rows.headers(i)));
            }
        }
    }
}
