package io.millrace.operator.async;

import io.millrace.operator.RowVersions;
import io.millrace.state.InputCursor;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** A record whose call has not succeeded yet, and its bytes. */
final class PendingRecord {
    private static final byte VERSION = 1;
    private static final int NULL = -1;
    private static final int SAME = -2;

    /** Its objects, and its places in the operator's tables. */
    private static final int OVERHEAD_BYTES = 400;

    private static final int HEADER_OVERHEAD_BYTES = 96;

    /** Its place in the order of arrival. */
    final long sequence;

    /** With the record's own timestamp and headers. */
    final InputCursor origin;

    final byte @Nullable [] key;
    final byte @Nullable [] value;
    final int heapBytes;

    /** Tells it from the other records of its source record, for certain only if it is not negative. */
    final long ordinal;

    /** The next record with the same key. */
    @Nullable
    PendingRecord successor;

    /** How many rows of the store it takes, or 0 if it is not there. */
    int parts;

    int failures;
    long retryAtMs;

    PendingRecord(long sequence, InputCursor origin, long ordinal, byte @Nullable [] key, byte @Nullable [] value) {
        this.sequence = sequence;
        this.origin = origin;
        this.ordinal = ordinal;
        this.key = key;
        this.value = value;
        int bytes = OVERHEAD_BYTES
                + length(key)
                + length(value)
                + length(origin.sourceRawKey())
                + length(origin.sourceRawValue());
        for (Header header : origin.headers()) {
            // A character has up to three bytes in a row.
            bytes += HEADER_OVERHEAD_BYTES + 3 * header.key().length() + length(header.value());
        }
        this.heapBytes = bytes;
    }

    /** Depends only on what a replay of the source record brings again. Where that is no order, the contents stand in. */
    String token(String scope) {
        byte[] place = (scope + '/' + origin.topic() + '/' + origin.offset() + '/' + origin.timestamp() + '/' + ordinal)
                .getBytes(StandardCharsets.UTF_8);
        if (ordinal >= 0) {
            return UUID.nameUUIDFromBytes(place).toString();
        }
        ByteBuffer all = ByteBuffer.allocate(place.length + 2 * Integer.BYTES + length(key) + length(value))
                .put(place);
        put(all, key);
        put(all, value);
        return UUID.nameUUIDFromBytes(all.array()).toString();
    }

    byte[] toBytes() {
        String topic = origin.topic();
        byte[] topicBytes = topic == null ? null : topic.getBytes(StandardCharsets.UTF_8);
        Header[] headers = origin.headers().toArray();
        ByteBuffer row = ByteBuffer.allocate(heapBytes + length(topicBytes))
                .put(VERSION)
                .putLong(origin.timestamp())
                .putInt(origin.partition())
                .putLong(origin.offset())
                .putLong(ordinal);
        put(row, topicBytes);
        put(row, key);
        put(row, value);
        putSource(row, origin.sourceRawKey(), key);
        putSource(row, origin.sourceRawValue(), value);
        row.putInt(headers.length);
        for (Header header : headers) {
            put(row, header.key().getBytes(StandardCharsets.UTF_8));
            put(row, header.value());
        }
        return Arrays.copyOf(row.array(), row.position());
    }

    static PendingRecord fromBytes(long sequence, byte[] bytes, String store) {
        ByteBuffer row = RowVersions.after(VERSION, bytes, store);
        long timestampMs = row.getLong();
        int partition = row.getInt();
        long offset = row.getLong();
        long ordinal = row.getLong();
        String topic = text(row);
        byte[] key = take(row, null);
        byte[] value = take(row, null);
        InputCursor origin = new InputCursor();
        origin.moveTo(topic, partition, offset, take(row, key), take(row, value));
        Headers headers = new RecordHeaders();
        for (int left = row.getInt(); left > 0; left--) {
            headers.add(text(row), take(row, null));
        }
        origin.carry(timestampMs, headers);
        return new PendingRecord(sequence, origin, ordinal, key, value);
    }

    private static int length(byte @Nullable [] field) {
        return field == null ? 0 : field.length;
    }

    private static void putSource(ByteBuffer row, byte @Nullable [] source, byte @Nullable [] own) {
        if (Arrays.equals(source, own)) {
            row.putInt(SAME);
        } else {
            put(row, source);
        }
    }

    private static void put(ByteBuffer row, byte @Nullable [] field) {
        row.putInt(field == null ? NULL : field.length);
        if (field != null) {
            row.put(field);
        }
    }

    private static @Nullable String text(ByteBuffer row) {
        byte[] field = take(row, null);
        return field == null ? null : new String(field, StandardCharsets.UTF_8);
    }

    private static byte @Nullable [] take(ByteBuffer row, byte @Nullable [] same) {
        int length = row.getInt();
        if (length < 0) {
            return length == SAME ? same : null;
        }
        byte[] field = new byte[length];
        row.get(field);
        return field;
    }
}
