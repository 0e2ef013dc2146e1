package io.millrace.support;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Records that wait for a commit, packed into chunks. They are copied, as a producer would copy them, because a
 * serializer may use its array again. One thread adds them, and then hands them to another that only reads.
 *
 * <p>One step, such as a punctuation, may make any number of records, so chunks beyond a bound go to a temporary file.
 */
public final class PackedRecords implements AutoCloseable {
    private static final int FIRST_CHUNK_BYTES = 1 << 10;
    private static final int MAX_CHUNK_BYTES = 256 << 10;

    /** Topic, partition, timestamp, the lengths of key and value, and the number of headers. */
    private static final int FRAME_BYTES = 28;

    private static final int ABSENT = -1;

    private final long maxHeapBytes;
    private final List<String> topics = new ArrayList<>();
    private final Map<String, Integer> topicIndexes = new HashMap<>();

    private final List<ByteBuffer> chunks = new ArrayList<>();
    private final ChunkFile spilled = new ChunkFile();
    private ByteBuffer chunk = ByteBuffer.allocate(0);
    private long heapBytes;

    public PackedRecords(long maxHeapBytes) {
        this.maxHeapBytes = maxHeapBytes;
    }

    /** Returns by how many bytes it has grown. */
    public int add(ProducerRecord<byte[], byte[]> record) {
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

    /** With their places, in the order in which they were added. May be called again. */
    public void forEach(ObjIntConsumer<ProducerRecord<byte[], byte[]>> reader) {
        int index = 0;
        for (int i = 0; i < spilled.size() + chunks.size(); i++) {
            ByteBuffer in = i < spilled.size()
                    ? spilled.read(i)
                    : chunks.get(i - spilled.size()).duplicate().flip();
            for (; in.hasRemaining(); index++) {
                reader.accept(read(in), index);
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
