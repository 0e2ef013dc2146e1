package io.millrace.runtime.commit;

import io.millrace.support.PackedRecords;
import io.millrace.task.Outbox;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** A task's records that wait for a commit, with what to do if one is refused. Tasks pause long before its bound on the heap. */
final class RecordBuffer implements AutoCloseable {
    /** What a handler keeps of the record's source. */
    private static final int HANDLER_BYTES = 192;

    /** Takes each record with its place in the buffer. */
    interface Reader {
        void accept(int index, ProducerRecord<byte[], byte[]> record, Outbox.@Nullable SendFailureHandler onFailure);
    }

    private final PackedRecords records;

    /** As far as the last record that has one. */
    private final List<Outbox.@Nullable SendFailureHandler> handlers = new ArrayList<>();

    private long bytes;
    private int largestBytes;
    private int count;

    RecordBuffer(long maxHeapBytes) {
        records = new PackedRecords(maxHeapBytes);
    }

    int count() {
        return count;
    }

    long bytes() {
        return bytes;
    }

    int largestBytes() {
        return largestBytes;
    }

    /** Returns by how many bytes it has grown. */
    int add(ProducerRecord<byte[], byte[]> record, Outbox.@Nullable SendFailureHandler onFailure) {
        int size = records.add(record);
        largestBytes = Math.max(largestBytes, size);
        if (onFailure != null) {
            handlers.addAll(Collections.nCopies(count - handlers.size(), null));
            handlers.add(onFailure);
            size += HANDLER_BYTES;
        }
        count++;
        bytes += size;
        return size;
    }

    /** In the order in which they were added. May be called again. */
    void forEach(Reader reader) {
        records.forEach(
                (record, index) -> reader.accept(index, record, index < handlers.size() ? handlers.get(index) : null));
    }

    @Override
    public void close() {
        records.close();
    }
}
