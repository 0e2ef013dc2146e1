package io.millrace.operator.timer;

import io.millrace.operator.RowVersions;
import io.millrace.time.DueKey;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run of entries in the order of their times, as one row of a {@link Schedule}, with a cursor on its next entry. */
final class Chunk implements Comparable<Chunk> {
    private static final byte VERSION = 1;

    /** The time of its first entry, and a number for a key. */
    final DueKey id;

    /** Tells the run of a task that wrote it from any other. */
    final long run;

    final long lastMs;
    private final ByteBuffer bytes;

    Chunk(DueKey id, byte @Nullable [] row, String store) {
        this.id = id;
        this.bytes = RowVersions.after(VERSION, row, store);
        this.run = bytes.getLong();
        this.lastMs = bytes.getLong();
    }

    /** What an entry with this key takes in a row. */
    static int entryBytes(byte[] key) {
        return Long.BYTES + Integer.BYTES + key.length;
    }

    static byte[] rowOf(long run, List<DueKey> sorted) {
        ByteBuffer row = ByteBuffer.allocate(1
                        + 2 * Long.BYTES
                        + sorted.stream()
                                .mapToInt(entry -> entryBytes(entry.key))
                                .sum())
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

    DueKey next() {
        long timeMs = bytes.getLong();
        byte[] key = new byte[bytes.getInt()];
        bytes.get(key);
        return new DueKey(timeMs, key);
    }

    @Override
    public int compareTo(Chunk other) {
        return nextMs() != other.nextMs() ? Long.compare(nextMs(), other.nextMs()) : id.compareTo(other.id);
    }
}
