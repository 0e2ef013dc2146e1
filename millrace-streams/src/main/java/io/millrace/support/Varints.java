package io.millrace.support;

import java.nio.ByteBuffer;

/** Integers in the zigzag form of variable length that Kafka's formats use. The clients' own class for it is not public API. */
public final class Varints {
    public static final int MAX_BYTES = 5;

    private Varints() {}

    public static void put(ByteBuffer out, int value) {
        int rest = (value << 1) ^ (value >> 31);
        for (; (rest & ~0x7f) != 0; rest >>>= 7) {
            out.put((byte) (rest | 0x80));
        }
        out.put((byte) rest);
    }

    public static int get(ByteBuffer in) {
        int zigzag = 0;
        int shift = 0;
        byte next;
        do {
            next = in.get();
            zigzag |= (next & 0x7f) << shift;
            shift += 7;
        } while (next < 0);
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }
}
