package io.millrace.bench.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** The bytes that the standard serdes put in a topic, written without them. */
public final class Wire {
    private Wire() {}

    public static byte[] text(String text) {
        return text.getBytes(UTF_8);
    }

    public static byte[] number(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    public static byte[] window(String key, long startMs) {
        byte[] text = text(key);
        return ByteBuffer.allocate(text.length + Long.BYTES)
                .put(text)
                .putLong(startMs)
                .array();
    }

    public static byte[] session(String key, long startMs, long endMs) {
        byte[] text = text(key);
        return ByteBuffer.allocate(text.length + 2 * Long.BYTES)
                .put(text)
                .putLong(endMs)
                .putLong(startMs)
                .array();
    }
}
