package io.millrace.state.memory;

import io.millrace.state.Row;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The rows of some writes as they were at a seal, for another thread to read. It shares arrays with the store, which
 * replaces them and never changes them, and holds no entry, since the task goes on writing to those.
 */
final class SealedRows {
    final RowLayout layout;
    private final byte[][] keys;

    /** Null for a key-value store, where both are always 0. */
    private final long @Nullable [] timesAndMinors;

    private final byte[] @Nullable [] values;
    private final long[] packedValues;
    private final long[] timestampsMs;
    private final Header[][] headers;

    SealedRows(RowLayout layout, List<PendingWrite> writes) {
        int count = writes.size();
        this.layout = layout;
        keys = new byte[count][];
        timesAndMinors = layout.suffixLength == 0 ? null : new long[2 * count];
        values = new byte[count][];
        packedValues = new long[count];
        timestampsMs = new long[count];
        headers = new Header[count][];
        for (int i = 0; i < count; i++) {
            PendingWrite write = writes.get(i);
            Entry entry = write.entry;
            keys[i] = entry.key;
            values[i] = entry.value;
            packedValues[i] = entry.packed;
            timestampsMs[i] = entry.timestampMs;
            headers[i] = write.logHeaders;
            if (timesAndMinors != null) {
                timesAndMinors[2 * i] = entry.time;
                timesAndMinors[2 * i + 1] = entry.minor;
            }
        }
    }

    int size() {
        return keys.length;
    }

    byte[] key(int row) {
        return keys[row];
    }

    long time(int row) {
        return timesAndMinors == null ? 0 : timesAndMinors[2 * row];
    }

    long minor(int row) {
        return timesAndMinors == null ? 0 : timesAndMinors[2 * row + 1];
    }

    /** Reads from the row's arrays, for {@link Prefetch}. */
    int touch(int row) {
        byte[] value = values[row];
        return keys[row].length + (value == null || value.length == 0 ? 0 : value[value.length - 1]);
    }

    boolean isDeleted(int row) {
        return values[row] == null;
    }

    byte @Nullable [] value(int row) {
        return Entry.unpack(values[row], packedValues[row]);
    }

    long timestampMs(int row) {
        return timestampsMs[row];
    }

    /** Those that were put, whether or not the store's format keeps them. */
    Header[] headers(int row) {
        return headers[row];
    }

    /** The rows as the store keeps them. */
    Iterator<Entry> entries() {
        return IntStream.range(0, size())
                .mapToObj(row -> new Entry(layout, key(row), time(row), minor(row))
                        .holding(value(row), timestampMs(row), layout.keepsHeaders ? headers(row) : Row.NO_HEADERS))
                .iterator();
    }
}
