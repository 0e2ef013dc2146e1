package org.apache.kafka.streams.state;

import java.nio.ByteBuffer;

/** Marks a store of bytes whose values start with an eight-byte timestamp. */
public interface TimestampedBytesStore {
    /** Puts the unknown timestamp, -1, before a plain value. Null stays null. */
    static byte[] convertToTimestampedFormat(byte[] plainValue) {
        return plainValue == null
                ? null
                : ByteBuffer.allocate(Long.BYTES + plainValue.length)
                        .putLong(-1)
                        .put(plainValue)
                        .array();
    }
}
