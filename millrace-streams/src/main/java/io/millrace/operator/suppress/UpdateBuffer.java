package io.millrace.operator.suppress;

import io.millrace.operator.BufferEntry;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.time.DueKey;
import io.millrace.time.DueQueue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.kstream.Window;
import org.jspecify.annotations.Nullable;

/**
 * The latest update of each suppressed key, in the order in which they are due. The store's rows are the changelog's
 * records; the order and the totals are worked out from them at the start. The suppression enforces the user's bounds.
 */
final class UpdateBuffer {
    /** The version of an entry's layout, which only the changelog carries. */
    private static final Header[] VERSION = {new RecordHeader("v", new byte[] {3})};

    /** The buffer time, and the input's timestamp, offset and partition. */
    private static final int FIXED_BYTES = 3 * Long.BYTES + Integer.BYTES;

    /** The orders of all buffers in the process take up to a quarter as much as the heap budget, in equal shares. */
    private static final int BUDGET_DIVISOR = 4;

    private static final AtomicInteger SHARES = new AtomicInteger();

    private final KeyValueRows rows;
    private final DueQueue order;
    private int size;
    private long bytes;
    private long disorderMs;
    private long latestMs = -1;

    UpdateBuffer(KeyValueRows rows, long heapBudgetBytes) {
        this.rows = rows;
        // The order is bounded only where the rows can leave the heap.
        long allBytes = rows.spec().shape().persistent() ? heapBudgetBytes / BUDGET_DIVISOR : Long.MAX_VALUE;
        this.order = new DueQueue(() -> allBytes / Math.max(1, SHARES.get()), from -> read());
        read();
        SHARES.incrementAndGet();
    }

    void close() {
        SHARES.decrementAndGet();
    }

    private void read() {
        size = 0;
        bytes = 0;
        try (RowIterator all = rows.range(null, null, true)) {
            all.forEachRemaining(row -> {
                BufferEntry entry = entryOf(row);
                add(row.key(), entry);
                count(row.key(), entry);
            });
        }
    }

    private void add(byte[] key, BufferEntry entry) {
        size++;
        order.add(entry.bufferTimeMs(), key);
    }

    private void count(byte[] key, BufferEntry entry) {
        bytes += weight(key, entry);
        latestMs = Math.max(latestMs, entry.bufferTimeMs());
        disorderMs = Math.max(disorderMs, entry.bufferTimeMs() - entry.input().timestamp());
    }

    /** The most that an update has been older than its key's place in the order, since the buffer was last empty. */
    long disorderMs() {
        return disorderMs;
    }

    /** No key has been buffered under a later time. */
    long latestMs() {
        return latestMs;
    }

    /** The other sessions of the same key that lie within this one and have a value. A session's key ends with its end and its start. */
    List<DueKey> sessionsWithin(byte[] key, Window session) {
        int startAt = key.length - Long.BYTES;
        int endAt = startAt - Long.BYTES;
        List<DueKey> found = new ArrayList<>();
        if (endAt >= 0 && ByteBuffer.wrap(key).getLong(endAt) == session.end()) {
            byte[] from =
                    ByteBuffer.wrap(key.clone()).putLong(endAt, session.start()).array();
            byte[] to =
                    ByteBuffer.wrap(key.clone()).putLong(startAt, session.end()).array();
            try (RowIterator all = rows.range(from, to, true)) {
                all.forEachRemaining(row -> {
                    if (row.key().length == key.length
                            && !Arrays.equals(row.key(), key)
                            && ByteBuffer.wrap(row.key()).getLong(startAt) >= session.start()
                            && entryOf(row).newValue() != null) {
                        found.add(new DueKey(entryOf(row).bufferTimeMs(), row.key()));
                    }
                });
            }
        }
        return found;
    }

    static BufferEntry entryOf(Row row) {
        return BufferEntry.fromBytes(Objects.requireNonNull(row.value()));
    }

    /** Good until the next change to the buffer. */
    @Nullable
    Row get(byte[] key) {
        return rows.get(key);
    }

    /** {@code replaced} is the key's present entry, if it has one, whose buffer time the new one must have too. */
    void put(byte[] key, BufferEntry entry, @Nullable BufferEntry replaced, List<Header> origins) {
        if (replaced == null) {
            add(key, entry);
        } else {
            bytes -= weight(key, replaced);
        }
        count(key, entry);
        Header[] headers = origins.isEmpty()
                ? VERSION
                : Stream.concat(Stream.of(VERSION), origins.stream()).toArray(Header[]::new);
        rows.put(key, entry.toBytes(), ConsumerRecord.NO_TIMESTAMP, headers);
    }

    /** The largest value if it is empty. */
    long firstMs() {
        return order.firstMs();
    }

    /** Takes the first key out of the order, for the caller to {@link #remove}. */
    byte[] takeFirst() {
        return order.remove().key;
    }

    void remove(byte[] key, BufferEntry entry) {
        size--;
        disorderMs = size == 0 ? 0 : disorderMs;
        bytes -= weight(key, entry);
        // Should the deletion be undone, the row is logged again with these headers.
        rows.put(key, null, ConsumerRecord.NO_TIMESTAMP, VERSION);
    }

    int size() {
        return size;
    }

    long bytes() {
        return bytes;
    }

    // Counted as Kafka Streams counts, so that a limit which an application has tuned there holds as many entries.
    private static long weight(byte[] key, BufferEntry entry) {
        String topic = entry.input().topic();
        long weight = (long) FIXED_BYTES
                + key.length
                + (topic == null ? 0 : topic.length())
                + length(entry.priorValue())
                + length(entry.newValue());
        if (!Arrays.equals(entry.priorValue(), entry.oldValue())) {
            weight += length(entry.oldValue());
        }
        for (Header header : entry.input().headers()) {
            weight += header.key().length() + length(header.value());
        }
        return weight;
    }

    private static int length(byte @Nullable [] field) {
        return field == null ? 0 : field.length;
    }
}
