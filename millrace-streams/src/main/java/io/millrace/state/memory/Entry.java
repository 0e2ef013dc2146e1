package io.millrace.state.memory;

import io.millrace.state.Row;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A row in memory, addressed by key, time and minor as its {@link RowLayout} defines them. See {@link WriteBackStore}. */
final class Entry implements Row {
    /** This object, two array headers, and its share of the hash table and of a sorted index. */
    static final int OVERHEAD_BYTES = 152;

    private static final int HEADER_OVERHEAD_BYTES = 96;

    /** By length, what stands in for a value that is packed into the entry itself. */
    private static final byte[][] PACKED =
            IntStream.rangeClosed(0, Long.BYTES).mapToObj(byte[]::new).toArray(byte[][]::new);

    final RowLayout layout;
    final long time;
    final long minor;
    byte[] key;

    /** Null if the row is known to be absent. Good for its length only: {@link #value()} has the bytes. */
    byte @Nullable [] value;

    /** A count or a sum lives here, so that updating it follows no pointer and leaves nothing for the collector to trace. */
    long packed;

    long timestampMs = -1;
    Header[] headers = NO_HEADERS;

    @Nullable
    PendingWrite pending;

    /** Whether RocksDB may hold a row at this address. */
    boolean onDisk;

    /** Whether the confirmed row differs from the one in RocksDB. */
    boolean unwritten;

    /** Whether it was used since eviction last looked at it. */
    boolean referenced;

    // These belong to KeyIndex.
    boolean indexed;
    int hash;

    @Nullable
    Entry earlier;

    @Nullable
    Entry later;

    Entry(RowLayout layout, byte[] key, long time, long minor) {
        this.layout = layout;
        this.key = key;
        this.time = time;
        this.minor = minor;
    }

    Entry holding(byte @Nullable [] value, long timestampMs, Header[] headers) {
        setValue(value);
        this.timestampMs = timestampMs;
        this.headers = headers;
        return this;
    }

    void setValue(byte @Nullable [] bytes) {
        if (bytes == null || bytes.length > Long.BYTES) {
            value = bytes;
            return;
        }
        long bits = 0;
        for (byte next : bytes) {
            bits = bits << Byte.SIZE | (next & 0xFF);
        }
        packed = bits;
        if (value != PACKED[bytes.length]) {
            value = PACKED[bytes.length];
        }
    }

    /** The row as it is now, outside any index. */
    Entry copy() {
        serializeLive();
        Entry copy = new Entry(layout, key, time, minor).holding(value, timestampMs, headers);
        copy.packed = packed;
        return copy;
    }

    /** Reads from each part of the row. See {@link Prefetch}. */
    int touch() {
        return key.length
                + (later == null ? 0 : 1)
                + (value == null || value.length == 0 ? 0 : value[value.length - 1]);
    }

    /** The row as it is now or as it was last confirmed, or null if it is absent then. */
    @Nullable
    Entry image(boolean confirmed) {
        if (confirmed && pending != null) {
            return pending.confirmed();
        }
        serializeLive();
        return value == null ? null : this;
    }

    void serializeLive() {
        if (pending != null && pending.live != null) {
            pending.live.serialize();
        }
    }

    int payloadBytes() {
        return key.length + length(value) + bytesOf(headers);
    }

    int heapBytes() {
        return OVERHEAD_BYTES + payloadBytes();
    }

    /** Reading a consumed header also makes it let go of the fetch buffer, which would otherwise stay pinned. */
    static int bytesOf(Header[] headers) {
        int bytes = 0;
        for (Header header : headers) {
            bytes += HEADER_OVERHEAD_BYTES + header.key().length() + length(header.value());
        }
        return bytes;
    }

    static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    @Override
    public byte[] key() {
        return key;
    }

    @Override
    public long startMs() {
        return layout.startMs(this);
    }

    @Override
    public long endMs() {
        return layout.endMs(this);
    }

    @Override
    public byte @Nullable [] value() {
        return unpack(value, packed);
    }

    /** The bytes that an entry's {@link #value} and {@link #packed} stand for. */
    static byte @Nullable [] unpack(byte @Nullable [] value, long packed) {
        if (value == null || value.length > Long.BYTES) {
            return value;
        }
        byte[] bytes = new byte[value.length];
        long bits = packed;
        for (int i = bytes.length - 1; i >= 0; i--, bits >>>= Byte.SIZE) {
            bytes[i] = (byte) bits;
        }
        return bytes;
    }

    @Override
    public long timestampMs() {
        return timestampMs;
    }

    @Override
    public Header[] headers() {
        return headers;
    }
}
