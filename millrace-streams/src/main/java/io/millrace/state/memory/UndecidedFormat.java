package io.millrace.state.memory;

import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** The bytes of an undecided batch, as {@code docs/internals/formats.md} describes them: a head, then {@link RowParts}. */
final class UndecidedFormat {
    private static final int VERSION = 1;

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

    static boolean isHead(byte[] key) {
        return Arrays.equals(key, key(batchOf(key), 0));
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
}
