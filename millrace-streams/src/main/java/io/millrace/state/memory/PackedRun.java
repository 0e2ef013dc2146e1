package io.millrace.state.memory;

import io.millrace.state.rocksdb.SortedRows;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * RocksDB keys and values in the order of their arrival, packed into arrays in which the collector has nothing to trace.
 * A row is the lengths of its key and value, and then their bytes.
 */
final class PackedRun implements SortedRows {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final int HEAD_BYTES = 2 * Integer.BYTES;
    private static final int DELETED = -1;

    /** What sorting takes for each row. */
    private static final int SORTING_BYTES = 64;

    /** A larger row gets an array of its own, so that little of a chunk stays empty. */
    private static final int MAX_SHARING_BYTES = RunSpace.CHUNK_BYTES / 8;

    @SuppressWarnings("ArrayRecordComponent")
    private record Place(byte[] chunk, int keyStart, int keyEnd, int valueLength) implements Comparable<Place> {
        static Place of(byte[] chunk, int at) {
            int keyStart = at + HEAD_BYTES;
            return new Place(
                    chunk, keyStart, keyStart + (int) INTS.get(chunk, at), (int) INTS.get(chunk, at + Integer.BYTES));
        }

        int touch() {
            return chunk[keyStart - 1] + chunk[end() - 1];
        }

        int end() {
            return keyEnd + Math.max(0, valueLength);
        }

        @Override
        public int compareTo(Place other) {
            return Arrays.compareUnsigned(chunk, keyStart, keyEnd, other.chunk, other.keyStart, other.keyEnd);
        }
    }

    /** Rows that follow each other in an array. */
    private static final class Stretch {
        final byte[] array;
        final int start;
        int rows;

        Stretch(byte[] array, int start) {
            this.array = array;
            this.start = start;
        }
    }

    private final List<Stretch> stretches = new ArrayList<>();
    private final List<byte[]> chunks = new ArrayList<>();
    private byte[] chunk = RowLayout.NO_BYTES;
    private int used;
    private int rows;
    private long bytes;

    /** What all keys begin with, which sorting can skip. */
    private byte[] prefix = RowLayout.NO_BYTES;

    /** A null value deletes the row. */
    void add(byte[] key, byte @Nullable [] value) {
        int differsAt = Arrays.mismatch(prefix, key);
        if (rows == 0) {
            prefix = key;
        } else if (differsAt >= 0 && differsAt < prefix.length) {
            prefix = Arrays.copyOf(prefix, differsAt);
        }
        int size = HEAD_BYTES + key.length + Entry.length(value);
        if (size > MAX_SHARING_BYTES) {
            bytes += size;
            put(new byte[size], 0, key, value);
            return;
        }
        if (size > chunk.length - used) {
            chunk = RunSpace.takeChunk();
            chunks.add(chunk);
            bytes += chunk.length;
            used = 0;
        }
        put(chunk, used, key, value);
        used += size;
    }

    private void put(byte[] array, int at, byte[] key, byte @Nullable [] value) {
        if (stretches.isEmpty() || stretches.get(stretches.size() - 1).array != array) {
            stretches.add(new Stretch(array, at));
        }
        stretches.get(stretches.size() - 1).rows++;
        rows++;
        bytes += SORTING_BYTES;
        INTS.set(array, at, key.length);
        INTS.set(array, at + Integer.BYTES, value == null ? DELETED : value.length);
        System.arraycopy(key, 0, array, at + HEAD_BYTES, key.length);
        if (value != null) {
            System.arraycopy(value, 0, array, at + HEAD_BYTES + key.length, value.length);
        }
    }

    boolean isEmpty() {
        return rows == 0;
    }

    /** The heap that it takes while it is being written. */
    long heapBytes() {
        return bytes;
    }

    /** The arrays that it has from {@link RunSpace}. */
    List<byte[]> chunks() {
        return chunks;
    }

    /** Of the rows of one key, the last wins. */
    @Override
    public void writeTo(Sink sink) throws RocksDBException {
        List<Place> places = sorted();
        byte[] key = RowLayout.NO_BYTES;
        byte[] value = RowLayout.NO_BYTES;
        for (int i = 0; i < rows; i++) {
            Place row = Prefetch.next(places, i, Place::touch);
            if (i + 1 < rows && row.compareTo(places.get(i + 1)) == 0) {
                continue;
            }
            key = copy(row.chunk, row.keyStart, row.keyEnd, key);
            if (row.valueLength == DELETED) {
                sink.put(key, null);
            } else {
                value = copy(row.chunk, row.keyEnd, row.end(), value);
                sink.put(key, value);
            }
        }
    }

    private List<Place> sorted() {
        List<Place> places = new ArrayList<>(rows);
        for (Stretch stretch : stretches) {
            for (int i = 0, at = stretch.start; i < stretch.rows; i++) {
                Place row = Place.of(stretch.array, at);
                places.add(row);
                at = row.end();
            }
        }
        RadixSort.byKey(places, Place::compareTo, (all, i, from) -> {
            Place row = all.get(i);
            return RadixSort.rank(row.chunk, row.keyStart + prefix.length + from, row.keyEnd);
        });
        return places;
    }

    private static byte[] copy(byte[] source, int from, int end, byte[] spare) {
        if (spare.length != end - from) {
            return Arrays.copyOfRange(source, from, end);
        }
        System.arraycopy(source, from, spare, 0, spare.length);
        return spare;
    }
}
