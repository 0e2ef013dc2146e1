package io.millrace.operator.timer;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.time.DueKey;
import io.millrace.time.DueQueue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The rows of one {@link Schedule}. The ids of the first are kept on the heap, so that few lookups need a scan. */
final class Chunks {
    private static final int SCANNED_IDS = 32;

    private static final long MAX_IDS_BYTES = 16 << 10;
    private static final int NUMBER_AT = 1 + Long.BYTES;

    private final KeyValueRows rows;
    private final byte lane;
    private final long run = ThreadLocalRandom.current().nextLong();

    /** The ids of the chunks that are not open. */
    private final DueQueue closed = new DueQueue(() -> MAX_IDS_BYTES, this::scan);

    private final Set<DueKey> open = new TreeSet<>();
    private int number;

    /** @param lane the first byte of its rows' keys, so that schedules can share a store */
    Chunks(KeyValueRows rows, byte lane) {
        this.rows = rows;
        this.lane = lane;
        closed.leaveOutFrom(id(0, 0));
    }

    static DueKey id(long firstMs, int number) {
        return new DueKey(
                firstMs, ByteBuffer.allocate(Integer.BYTES).putInt(number).array());
    }

    /** The lowest id that is higher than this one. */
    static DueKey after(DueKey id) {
        return id(id.timeMs, ByteBuffer.wrap(id.key).getInt() + 1);
    }

    private byte[] rowKey(DueKey id) {
        return ByteBuffer.allocate(NUMBER_AT + Integer.BYTES)
                .put(lane)
                .putLong(id.timeMs)
                .put(id.key)
                .array();
    }

    /** The earliest time in a chunk that is not open, or the largest value. */
    long firstMs() {
        return closed.firstMs();
    }

    private void scan(DueKey from) {
        List<DueKey> found = idsFrom(from, SCANNED_IDS + 1);
        if (found.size() > SCANNED_IDS) {
            closed.leaveOutFrom(found.get(SCANNED_IDS));
        }
        found.forEach(id -> closed.add(id.timeMs, id.key));
    }

    /** Of chunks that are not open. */
    List<DueKey> idsFrom(DueKey from, int maxCount) {
        List<DueKey> ids = new ArrayList<>();
        rows.range(rowKey(from), rowKey(id(Long.MAX_VALUE, Integer.MAX_VALUE)), true)
                .visitWhile(row -> {
                    ByteBuffer key = ByteBuffer.wrap(row.key());
                    DueKey id = id(key.getLong(1), key.getInt(NUMBER_AT));
                    if (!open.contains(id)) {
                        ids.add(id);
                    }
                    return ids.size() < maxCount;
                });
        return ids;
    }

    Chunk openFirst() {
        return read(closed.remove());
    }

    Chunk open(DueKey id) {
        closed.leaveOutFrom(id);
        return read(id);
    }

    /** The row stays until it is deleted, so after a crash its entries all come again. */
    private Chunk read(DueKey id) {
        open.add(id);
        return new Chunk(
                id,
                Objects.requireNonNull(rows.get(rowKey(id))).value(),
                rows.spec().name());
    }

    boolean isFromEarlierRun(Chunk chunk) {
        return chunk.run != run;
    }

    void delete(Chunk chunk) {
        open.remove(chunk.id);
        rows.put(rowKey(chunk.id), null, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
    }

    void write(List<DueKey> sorted) {
        DueKey id;
        do {
            number = (number + 1) % Integer.MAX_VALUE;
            id = id(sorted.get(0).timeMs, number);
        } while (rows.get(rowKey(id)) != null);
        rows.put(rowKey(id), Chunk.rowOf(run, sorted), ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
        closed.add(id.timeMs, id.key);
    }
}
