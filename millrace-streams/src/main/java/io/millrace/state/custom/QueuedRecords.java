package io.millrace.state.custom;

import io.millrace.state.changelog.ChangelogRecords;
import io.millrace.state.changelog.SealedRecords;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What a registered store has logged between two seals, in order. Records of one key are not merged, since only the
 * store knows what they mean. Nothing is added once they are sealed.
 */
final class QueuedRecords implements SealedRecords {
    @SuppressWarnings("ArrayRecordComponent")
    private record Queued(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {}

    private final TopicPartition changelog;
    private final List<Queued> records = new ArrayList<>();
    private long bytes;
    private int largestBytes;

    QueuedRecords(TopicPartition changelog) {
        this.changelog = changelog;
    }

    /** Returns the record's size. */
    int add(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {
        records.add(new Queued(key, value, timestampMs, headers));
        int size = ChangelogRecords.bytesOf(key.length, value, headers);
        bytes += size;
        largestBytes = Math.max(largestBytes, size);
        return size;
    }

    @Override
    public void forEachPut(Consumer<ProducerRecord<byte[], byte[]>> to) {
        BitSet puts = deletions();
        puts.flip(0, records.size());
        puts.stream().forEach(index -> to.accept(recordAt(index)));
    }

    @Override
    public void forEachDeletion(Consumer<ProducerRecord<byte[], byte[]>> to) {
        deletions().stream().forEach(index -> to.accept(recordAt(index)));
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public int largestBytes() {
        return largestBytes;
    }

    /** A tombstone may be sent after the puts only if no later record has its key. */
    private BitSet deletions() {
        BitSet deletions = new BitSet();
        if (records.stream().anyMatch(record -> record.value == null)) {
            Set<Bytes> laterKeys = new HashSet<>();
            for (int i = records.size() - 1; i >= 0; i--) {
                Queued record = records.get(i);
                deletions.set(i, laterKeys.add(Bytes.wrap(record.key)) && record.value == null);
            }
        }
        return deletions;
    }

    private ProducerRecord<byte[], byte[]> recordAt(int index) {
        Queued record = records.get(index);
        return ChangelogRecords.of(changelog, record.key, record.value, record.timestampMs, record.headers);
    }
}
