package io.millrace.state.changelog;

import io.millrace.support.PackedRecords;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The changelog records of writes that have left the heap before their seal. Nothing is added once they are sealed. */
public final class OverflowRecords implements SealedRecords, AutoCloseable {
    private final PackedRecords records = new PackedRecords(/* maxHeapBytes= */ 0);
    private long bytes;
    private int largestBytes;

    public void add(List<SealedRecords> stores) {
        SealedChanges changes = new SealedChanges(stores, List.of());
        changes.forEach(records::add);
        bytes += changes.bytes();
        largestBytes = Math.max(largestBytes, changes.largestBytes());
    }

    /** Its deletions too, as a later write may have put their rows again. */
    @Override
    public void forEachPut(Consumer<ProducerRecord<byte[], byte[]>> changelog) {
        records.forEach((record, index) -> changelog.accept(record));
    }

    @Override
    public void forEachDeletion(Consumer<ProducerRecord<byte[], byte[]>> changelog) {}

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public int largestBytes() {
        return largestBytes;
    }

    @Override
    public void close() {
        records.close();
    }
}
