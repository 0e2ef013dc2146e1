package io.millrace.runtime.commit;

import io.millrace.task.Outbox;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Records that wait for a commit, packed into chunks. They are copied, as a producer would copy them, because a
 * serializer may use its array again. One thread fills a buffer, and then hands it to another that only reads it.
 *
 * <p>Tasks pause long before the bound on the heap. But one step, such as a punctuation, may send any number of records,
 * so further chunks go to a temporary file.
 */
final class RecordBuffer implements AutoCloseable {
    private static final int FIRST_CHUNK_BYTES = 1 << 10;
    private static final int MAX_CHUNK_BYTES = 256 << 10;

    /** Topic, partition, timestamp, the lengths of key and value, and the number of headers. */
    private static final int FRAME_BYTES = 28;

    /** What a handler keeps of the record's source. */
    private static final int HANDLER_BYTES = 192;

    private static final int ABSENT = -1;

    /** Takes each record with its place in the buffer. */
    interface Reader {
        void accept(int index, ProducerRecord<byte[], byte[]> record, Outbox.@Nullable SendFailureHandler onFailure);
    }

    private final long maxHeapBytes;
    private final List<String> topics = new ArrayList<>();
    private final Map<String, Integer> topicIndexes = new HashMap<>();

    /** As far as the last record that has one. */
    private final List<Outbox.@Nullable SendFailureHandler> handlers = new ArrayList<>();

    private final List<ByteBuffer> chunks = new ArrayList<>();
    private final ChunkFile spilled = new ChunkFile();
    private ByteBuffer chunk = ByteBuffer.allocate(0);
    private long heapBytes;
    private long bytes;
    private int count;

    RecordBuffer(long maxHeapBytes) {
        this.maxHeapBytes = maxHeapBytes;
    }

    int count() {
        return count;
    }

    long bytes() {
        return bytes;
    }

    /** Returns by how many bytes it has grown. */
    int add(ProducerRecord<byte[], byte[]> record, Outbox.@Nullable SendFailureHandler onFailure) {
        Header[] headers = record.headers().toArray();
        byte[][] names = new byte[headers.length][];
        int size = FRAME_BYTES + lengthOf(record.key()) + lengthOf(record.value());
        for (int i = 0; i < headers.length; i++) {
            names[i] = headers[i].key().getBytes(StandardCharsets.UTF_8);
            size += 2 * Integer.BYTES + names[i].length + lengthOf(headers[i].value());
        }
        if (chunk.remaining() < size) {
            startChunk(size);
        }
        chunk.putInt(indexOf(record.topic()))
                .putInt(record.partition() == null ? ABSENT : record.partition())
                .putLong(record.timestamp() == null ? ABSENT : record.timestamp());
        put(record.key());
        put(record.value());
        chunk.putInt(headers.length);
        for (int i = 0; i < headers.length; i++) {
            put(names[i]);
            put(headers[i].value());
        }
        if (onFailure != null) {
            handlers.addAll(Collections.nCopies(count - handlers.size(), null));
            handlers.add(onFailure);
            size += HANDLER_BYTES;
        }
        count++;
        bytes += size;
        return size;
    }

    private int indexOf(String topic) {
        Integer index = topicIndexes.get(topic);
        if (index == null) {
            index = topics.size();
            topics.add(topic);
            topicIndexes.put(topic, index);
        }
        return index;
    }

    private void startChunk(int leastBytes) {
        if (heapBytes > maxHeapBytes && spilled.tryAppend(chunks)) {
            chunks.clear();
            heapBytes = 0;
        }
        int usualBytes = Math.min(MAX_CHUNK_BYTES, Math.max(FIRST_CHUNK_BYTES, 2 * chunk.capacity()));
        // A large record gets a chunk of just its size, since the next one might not fit what would be left.
        chunk = ByteBuffer.allocate(leastBytes > MAX_CHUNK_BYTES / 8 ? leastBytes : Math.max(leastBytes, usualBytes));
        chunks.add(chunk);
        heapBytes += chunk.capacity();
    }

    private void put(byte @Nullable [] data) {
        if (data == null) {
            chunk.putInt(ABSENT);
        } else {
            chunk.putInt(data.length).put(data);
        }
    }

    private static int lengthOf(byte @Nullable [] data) {
        return data == null ? 0 : data.length;
    }

    /** In the order in which they were added. May be called again. */
    void forEach(Reader reader) {
        int index = 0;
        for (int i = 0; i < spilled.size() + chunks.size(); i++) {
            ByteBuffer in = i < spilled.size()
                    ? spilled.read(i)
                    : chunks.get(i - spilled.size()).duplicate().flip();
            for (; in.hasRemaining(); index++) {
                reader.accept(index, read(in), index < handlers.size() ? handlers.get(index) : null);
            }
        }
    }

    private ProducerRecord<byte[], byte[]> read(ByteBuffer in) {
        String topic = topics.get(in.getInt());
        int partition = in.getInt();
        long timestampMs = in.getLong();
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                topic,
                partition == ABSENT ? null : partition,
                timestampMs == ABSENT ? null : timestampMs,
                take(in),
                take(in));
        for (int left = in.getInt(); left > 0; left--) {
            record.headers().add(new String(Objects.requireNonNull(take(in)), StandardCharsets.UTF_8), take(in));
        }
        return record;
    }

    private static byte @Nullable [] take(ByteBuffer in) {
        int length = in.getInt();
        if (length == ABSENT) {
            return null;
        }
        byte[] data = new byte[length];
        in.get(data);
        return data;
    }

    @Override
    public void close() {
        spilled.close();
    }
}
