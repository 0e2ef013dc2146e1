package io.millrace.state.typed;

import io.millrace.state.Row;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreSpec;
import io.millrace.support.Varints;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.streams.DslStoreFormat;
import org.jspecify.annotations.Nullable;

/**
 * The value bytes that applications' byte stores are given, as in Kafka Streams: the size of the header block and the
 * block, if headers are kept; then the timestamp, if that is kept; then the value. All lengths are zigzag varints.
 */
public record ValueLayout(boolean hasHeaders, boolean hasTimestamp) {
    static final ValueLayout PLAIN = new ValueLayout(false, false);
    static final ValueLayout TIMESTAMPED = new ValueLayout(false, true);

    static ValueLayout of(StoreSpec spec) {
        return of(spec.shape().kind(), spec.format());
    }

    public static ValueLayout of(StoreKind kind, DslStoreFormat format) {
        return switch (kind) {
            case KEY_VALUE, WINDOW -> new ValueLayout(format == DslStoreFormat.HEADERS, format != DslStoreFormat.PLAIN);
            case SESSION -> new ValueLayout(format == DslStoreFormat.HEADERS, false);
            case VERSIONED -> PLAIN;
        };
    }

    public byte @Nullable [] pack(byte @Nullable [] value, long timestampMs, Header[] headers) {
        if (value == null || !(hasHeaders || hasTimestamp)) {
            return value;
        }
        if (!hasHeaders) {
            return ByteBuffer.allocate(Long.BYTES + value.length)
                    .putLong(timestampMs)
                    .put(value)
                    .array();
        }
        byte[] block = block(headers);
        ByteBuffer packed = ByteBuffer.allocate(Varints.MAX_BYTES + block.length + Long.BYTES + value.length);
        putBytes(packed, block);
        if (hasTimestamp) {
            packed.putLong(timestampMs);
        }
        return written(packed.put(value));
    }

    public Row unpack(byte[] key, long startMs, long endMs, byte[] packed) {
        ByteBuffer in = ByteBuffer.wrap(packed);
        Header[] headers = Row.NO_HEADERS;
        if (hasHeaders && Varints.get(in) > 0) {
            headers = new Header[Varints.get(in)];
            for (int i = 0; i < headers.length; i++) {
                headers[i] = new RecordHeader(
                        new String(Objects.requireNonNull(getBytes(in)), StandardCharsets.UTF_8), getBytes(in));
            }
        }
        long timestampMs = hasTimestamp ? in.getLong() : Form.NO_TIMESTAMP;
        return new DetachedRow(
                key, startMs, endMs, Arrays.copyOfRange(packed, in.position(), packed.length), timestampMs, headers);
    }

    private static byte[] block(Header[] headers) {
        if (headers.length == 0) {
            return new byte[0];
        }
        int bound = Varints.MAX_BYTES;
        for (Header header : headers) {
            bound += 2 * Varints.MAX_BYTES
                    + 3 * header.key().length()
                    + (header.value() == null ? 0 : header.value().length);
        }
        ByteBuffer block = ByteBuffer.allocate(bound);
        Varints.put(block, headers.length);
        for (Header header : headers) {
            putBytes(block, header.key().getBytes(StandardCharsets.UTF_8));
            putBytes(block, header.value());
        }
        return written(block);
    }

    private static byte[] written(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.position()];
        buffer.get(0, bytes);
        return bytes;
    }

    private static void putBytes(ByteBuffer out, byte @Nullable [] bytes) {
        Varints.put(out, bytes == null ? -1 : bytes.length);
        if (bytes != null) {
            out.put(bytes);
        }
    }

    private static byte @Nullable [] getBytes(ByteBuffer in) {
        int length = Varints.get(in);
        if (length < 0) {
            return null;
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
