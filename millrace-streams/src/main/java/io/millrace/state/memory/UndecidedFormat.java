package io.millrace.state.memory;

import io.millrace.state.Row;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;

/** The bytes of an undecided batch, as {@code docs/formats.md} describes them: a head, then its rows in parts. */
final class UndecidedFormat {
    private static final int VERSION = 1;

    /** A part ends with the row that takes it past this size, so that no single value is as large as a commit. */
    private static final int PART_BYTES = 1 << 20;

    record Head(Map<TopicPartition, Long> nextInputOffsets, StoreProgress progress) {}

    private UndecidedFormat() {}

    static byte[] key(long batch, int part) {
        return ByteBuffer.allocate(1 + Long.BYTES + Integer.BYTES)
                .put(DiskRows.UNDECIDED)
                .putLong(batch)
                .putInt(part)
                .array();
    }

    static long batchOf(byte[] key) {
        return ByteBuffer.wrap(key).getLong(1);
    }

    static byte[] encodeHead(RowLayout layout, Head head) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(VERSION);
            out.writeUTF(layout.signature());
            out.writeInt(head.nextInputOffsets.size());
            for (Map.Entry<TopicPartition, Long> input : head.nextInputOffsets.entrySet()) {
                out.writeUTF(input.getKey().topic());
                out.writeInt(input.getKey().partition());
                out.writeLong(input.getValue());
            }
            head.progress.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static Head decodeHead(RowLayout layout, byte[] stored) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored))) {
            if (in.readInt() != VERSION || !in.readUTF().equals(layout.signature())) {
                throw new UnreadableStoreException("its kind, segment interval or file version has changed", null);
            }
            Map<TopicPartition, Long> offsets = new HashMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                offsets.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
            }
            return new Head(offsets, StoreProgress.readFrom(in));
        } catch (IOException e) {
            throw new UnreadableStoreException("the record of its last commit is damaged", e);
        }
    }

    /** Encodes rows from the given index on into one part, and returns the index of the first that it left out. */
    static int encodePart(SealedRows rows, int first, ByteArrayOutputStream part) {
        RowLayout layout = rows.layout;
        int next = first;
        for (; next < rows.size() && part.size() < PART_BYTES; next++) {
            Entry row = new Entry(layout, rows.key(next), rows.time(next), rows.minor(next))
                    .holding(
                            rows.value(next),
                            rows.timestampMs(next),
                            layout.keepsHeaders ? rows.headers(next) : Row.NO_HEADERS);
            byte[] value = row.value == null ? RowLayout.NO_BYTES : DiskRows.encode(row);
            int addressLength = row.key.length + layout.suffixLength;
            ByteBuffer out = ByteBuffer.allocate(2 * Integer.BYTES + addressLength + value.length);
            layout.putInKeyOrder(out.putInt(addressLength), row.key, row.time, row.minor);
            part.writeBytes(out.putInt(value.length).put(value).array());
        }
        return next;
    }

    /** A deletion comes as an entry without a value. */
    static void decodePart(RowLayout layout, byte[] part, Consumer<Entry> rows) {
        ByteBuffer in = ByteBuffer.wrap(part);
        while (in.hasRemaining()) {
            Entry address = layout.readInKeyOrder(ByteBuffer.wrap(RowLayout.take(in, in.getInt())));
            byte[] value = RowLayout.take(in, in.getInt());
            rows.accept(value.length == 0 ? address : DiskRows.decode(value, address));
        }
    }
}
