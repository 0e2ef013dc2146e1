package io.millrace.time;

import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.UUID;

/** Stands for the name of a node or store in a checkpoint. Generated names are long, and a task may have hundreds. */
public record NameHash(long bits) {
    public static final int BYTES = 6;

    public static NameHash of(String name) {
        long digest =
                UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8)).getLeastSignificantBits();
        return new NameHash((digest >>> 4) & ((1L << (BYTES * Byte.SIZE)) - 1));
    }

    public static NameHash read(ByteBuffer in) {
        return new NameHash(
                (Short.toUnsignedLong(in.getShort()) << Integer.SIZE) | Integer.toUnsignedLong(in.getInt()));
    }

    public void write(DataOutput out) throws IOException {
        out.writeShort((int) (bits >>> Integer.SIZE));
        out.writeInt((int) bits);
    }
}
