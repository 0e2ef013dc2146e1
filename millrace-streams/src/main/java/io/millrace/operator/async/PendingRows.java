package io.millrace.operator.async;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Pending records in their store. A large one takes several rows, since a value on its way to a call need not fit any
 * topic. A row's key is its record's sequence, the number of parts, and its own number.
 */
final class PendingRows {
    private static final int PART_BYTES = 256 << 10;

    private final KeyValueRows rows;

    PendingRows(KeyValueRows rows) {
        this.rows = rows;
    }

    void write(PendingRecord record) {
        byte[] bytes = record.toBytes();
        record.parts = (bytes.length - 1) / PART_BYTES + 1;
        for (int part = 0; part < record.parts; part++) {
            int from = part * PART_BYTES;
            int to = from + Math.min(PART_BYTES, bytes.length - from);
            put(
                    keyOf(record.sequence, record.parts, part),
                    record.parts == 1 ? bytes : Arrays.copyOfRange(bytes, from, to));
        }
    }

    void delete(PendingRecord record) {
        delete(record.sequence, record.parts);
    }

    private void delete(long sequence, int parts) {
        for (int part = 0; part < parts; part++) {
            put(keyOf(sequence, parts, part), null);
        }
    }

    /**
     * Visits records in order, until the visitor returns false. It deletes one that lacks a part: a commit without a
     * transaction has broken off there, so the record will come again or has had its result.
     */
    void visitFrom(long firstSequence, Predicate<PendingRecord> visitor) {
        long[] last = {-1};
        rows.range(keyOf(firstSequence, 0, 0), null, true).visitWhile(row -> {
            ByteBuffer key = ByteBuffer.wrap(row.key());
            long sequence = key.getLong();
            int parts = key.getChar();
            if (sequence == last[0]) {
                return true;
            }
            last[0] = sequence;
            byte[] bytes = parts == 1 ? row.value() : joined(sequence, parts);
            if (bytes == null) {
                delete(sequence, parts);
                return true;
            }
            PendingRecord record =
                    PendingRecord.fromBytes(sequence, bytes, rows.spec().name());
            record.parts = parts;
            return visitor.test(record);
        });
    }

    private byte @Nullable [] joined(long sequence, int parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int part = 0; part < parts; part++) {
            Row row = rows.get(keyOf(sequence, parts, part));
            if (row == null) {
                return null;
            }
            bytes.writeBytes(Objects.requireNonNull(row.value()));
        }
        return bytes.toByteArray();
    }

    private static byte[] keyOf(long sequence, int parts, int part) {
        return ByteBuffer.allocate(Long.BYTES + 2 * Character.BYTES)
                .putLong(sequence)
                .putChar((char) parts)
                .putChar((char) part)
                .array();
    }

    private void put(byte[] key, byte @Nullable [] value) {
        rows.put(key, value, ConsumerRecord.NO_TIMESTAMP, Row.NO_HEADERS);
    }
}
