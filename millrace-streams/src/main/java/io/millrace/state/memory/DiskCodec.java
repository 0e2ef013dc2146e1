package io.millrace.state.memory;

import io.millrace.state.Row;
import io.millrace.state.typed.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** The RocksDB keys and values of one store's rows: Millrace's own, or those that it shares with Kafka Streams. */
final class DiskCodec {
    static final byte ROWS = 1;
    static final byte TIME_INDEX = 2;

    private final RowLayout layout;

    /** Null for Millrace's own. */
    private final @Nullable ValueLayout shared;

    private final int prefixLength;

    DiskCodec(RowLayout layout, @Nullable ValueLayout shared) {
        this.layout = layout;
        this.shared = shared;
        this.prefixLength = shared != null ? 0 : hasSegments() ? 1 + Long.BYTES : 1;
    }

    boolean hasSegments() {
        return layout.suffixLength > 0;
    }

    long segmentOf(byte[] key) {
        return hasSegments() ? ByteBuffer.wrap(key).getLong(1) ^ Long.MIN_VALUE : 0;
    }

    byte[] start(byte tag, long segment) {
        return prefix(tag, segment, 0).array();
    }

    /** Null if no key is beyond. */
    byte @Nullable [] end(byte tag, long segment) {
        if (shared != null) {
            return null;
        }
        return hasSegments() && segment < Long.MAX_VALUE ? start(tag, segment + 1) : new byte[] {(byte) (tag + 1)};
    }

    byte[] rowKey(long segment, Entry address) {
        if (shared != null) {
            return address.key;
        }
        ByteBuffer key = prefix(ROWS, segment, address.key.length + layout.suffixLength);
        return layout.putInKeyOrder(key, address.key, address.time, address.minor)
                .array();
    }

    byte[] timeKey(long segment, Entry address) {
        return layout.putInTimeOrder(prefix(TIME_INDEX, segment, address.key.length + layout.suffixLength), address)
                .array();
    }

    Entry addressOfRow(byte[] key) {
        return shared != null ? new Entry(layout, key, 0, 0) : layout.readInKeyOrder(withoutPrefix(key));
    }

    Entry addressInIndex(byte[] key) {
        return layout.readInTimeOrder(withoutPrefix(key));
    }

    byte[] valueOf(Entry row) {
        return shared == null
                ? encode(row)
                : Objects.requireNonNull(shared.pack(row.value(), row.timestampMs, row.headers));
    }

    /** Fills in the address. */
    Entry rowOf(byte[] stored, Entry address) {
        if (shared == null) {
            return decode(stored, address);
        }
        address.onDisk = true;
        if (!shared.hasTimestamp() && !shared.hasHeaders()) {
            return address.holding(stored, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
        }
        Row row = shared.unpack(address.key, 0, 0, stored);
        return address.holding(row.value(), row.timestampMs(), row.headers());
    }

    private ByteBuffer prefix(byte tag, long segment, int restLength) {
        ByteBuffer key = ByteBuffer.allocate(prefixLength + restLength);
        return shared != null ? key : hasSegments() ? key.put(tag).putLong(segment ^ Long.MIN_VALUE) : key.put(tag);
    }

    private ByteBuffer withoutPrefix(byte[] key) {
        return ByteBuffer.wrap(key, prefixLength, key.length - prefixLength);
    }

    static byte[] encode(Entry row) {
        int length = Long.BYTES + Integer.BYTES + Entry.length(row.value);
        for (Header header : row.headers) {
            length += 2 * Integer.BYTES + nameOf(header).length + Entry.length(header.value());
        }
        ByteBuffer out = ByteBuffer.allocate(length).putLong(row.timestampMs).putInt(row.headers.length);
        for (Header header : row.headers) {
            putSized(out, nameOf(header));
            putSized(out, header.value());
        }
        return out.put(row.value()).array();
    }

    static Entry decode(byte[] stored, Entry address) {
        ByteBuffer in = ByteBuffer.wrap(stored);
        long timestampMs = in.getLong();
        int count = in.getInt();
        Header[] headers = count == 0 ? Row.NO_HEADERS : new Header[count];
        for (int i = 0; i < count; i++) {
            String name = new String(RowLayout.take(in, in.getInt()), StandardCharsets.UTF_8);
            int length = in.getInt();
            headers[i] = new RecordHeader(name, length < 0 ? null : RowLayout.take(in, length));
        }
        address.onDisk = true;
        return address.holding(
                RowLayout.take(in, in.remaining()),
                timestampMs,
                address.layout.keepsHeaders ? headers : Row.NO_HEADERS);
    }

    private static byte[] nameOf(Header header) {
        return header.key().getBytes(StandardCharsets.UTF_8);
    }

    private static void putSized(ByteBuffer out, byte @Nullable [] bytes) {
        out.putInt(bytes == null ? -1 : bytes.length).put(bytes == null ? RowLayout.NO_BYTES : bytes);
    }
}
