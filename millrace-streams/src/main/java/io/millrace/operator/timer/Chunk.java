package io.millrace.operator.timer;

import io.millrace.operator.RowVersions;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run of entries in the order of their times, as one row of a {@link Schedule}, with a cursor on its next entry. */
final class Chunk implements Comparable<Chunk> {
    static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;
    private static final byte VERSION = 1;

    /** A key, and the time at which to look at it. */
    @SuppressWarnings("ArrayRecordComponent") // Compared only by compareTo.
    record Entry(long timeMs, byte[] key) implements Comparable<Entry> {
        @Override
        public int compareTo(Entry other) {
            return timeMs != other.timeMs ? Long.compare(timeMs, other.timeMs) : Arrays.compareUnsigned(key, other.key);
        }

        int bytes() {
            return ENTRY_BYTES + key.length;
        }
    }

    /** A row's key, which orders chunks by their first entry. */
    record Id(long firstMs, int number) implements Comparable<Id> {
        static final Id FIRST = new Id(0, 0);
        static final Id LAST = new Id(Long.MAX_VALUE, Integer.MAX_VALUE);

        static Id of(byte[] rowKey) {
            ByteBuffer bytes = ByteBuffer.wrap(rowKey, 1, Long.BYTES + Integer.BYTES);
            return new Id(bytes.getLong(), bytes.getInt());
        }

        byte[] rowKey(byte lane) {
            return ByteBuffer.allocate(1 + Long.BYTES + Integer.BYTES)
                    .put(lane)
                    .putLong(firstMs)
                    .putInt(number)
                    .array();
        }

        @Override
        public int compareTo(Id other) {
            return firstMs != other.firstMs
                    ? Long.compare(firstMs, other.firstMs)
                    : Integer.compare(number, other.number);
        }
    }

    final Id id;

    /** Tells the run of a task that wrote it from any other. */
    final long run;

    final long lastMs;
    private final ByteBuffer bytes;

    Chunk(Id id, byte @Nullable [] row, String store) {
        this.id = id;
        this.bytes = RowVersions.after(VERSION, row, store);
        this.run = bytes.getLong();
        this.lastMs = bytes.getLong();
    }

    static byte[] rowOf(long run, List<Entry> sorted) {
        ByteBuffer row = ByteBuffer.allocate(1
                        + 2 * Long.BYTES
                        + sorted.stream().mapToInt(Entry::bytes).sum())
                .put(VERSION)
                .putLong(run)
                .putLong(sorted.get(sorted.size() - 1).timeMs);
        sorted.forEach(
                entry -> row.putLong(entry.timeMs).putInt(entry.key.length).put(entry.key));
        return row.array();
    }

    int size() {
        return bytes.capacity();
    }

    boolean hasNext() {
        return bytes.hasRemaining();
    }

    long nextMs() {
        return bytes.getLong(bytes.position());
    }

    Entry next() {
        long timeMs = bytes.getLong();
        byte[] key = new byte[bytes.getInt()];
        bytes.get(key);
        return new Entry(timeMs, key);
    }

    @Override
    public int compareTo(Chunk other) {
        return nextMs() != other.nextMs() ? Long.compare(nextMs(), other.nextMs()) : id.compareTo(other.id);
    }
}
