package io.millrace.conformance.broker.heap;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Values that begin with an id, and go on with filler that follows from it. A negative id marks a <i>tick</i>, which has no
 * filler and only moves time on.
 *
 * @param noise whether the filler defies compression
 */
public record Payloads(int bytes, boolean noise) {
    public byte[] of(long id) {
        byte[] value = new byte[id < 0 ? Long.BYTES : bytes];
        if (noise) {
            new SplittableRandom(id).nextBytes(value);
        } else {
            Arrays.fill(value, (byte) id);
        }
        return ByteBuffer.wrap(value).putLong(id).array();
    }

    public boolean isIntact(byte[] value) {
        return Arrays.equals(value, of(idOf(value)));
    }

    public static long idOf(byte[] value) {
        return ByteBuffer.wrap(value).getLong();
    }

    public static boolean isTick(byte[] value) {
        return idOf(value) < 0;
    }
}
