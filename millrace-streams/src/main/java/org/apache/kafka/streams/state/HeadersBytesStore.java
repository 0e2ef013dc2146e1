package org.apache.kafka.streams.state;

import java.nio.ByteBuffer;

/** Marks a store of bytes whose values start with the length of their headers, as a varint, and then the headers. */
public interface HeadersBytesStore {
    /** Puts empty headers before a value. Null stays null. */
    static byte[] convertToHeaderFormat(byte[] value) {
        return value == null
                ? null
                : ByteBuffer.allocate(1 + value.length).put((byte) 0).put(value).array();
    }

    /** Puts empty headers and the unknown timestamp, -1, before a plain value. Null stays null. */
    static byte[] convertFromPlainToHeaderFormat(byte[] plainValue) {
        return convertToHeaderFormat(TimestampedBytesStore.convertToTimestampedFormat(plainValue));
    }
}
