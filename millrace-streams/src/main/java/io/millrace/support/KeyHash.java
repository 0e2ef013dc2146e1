package io.millrace.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Hashes keys for tables and filters on the heap. Nothing that is stored depends on it. */
public final class KeyHash {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private KeyHash() {}

    public static long of(byte[] key) {
        long hash = key.length;
        int at = 0;
        for (; at + Long.BYTES <= key.length; at += Long.BYTES) {
            hash = mix(hash ^ (long) LONGS.get(key, at));
        }
        long rest = 0;
        for (; at < key.length; at++) {
            rest = rest << Byte.SIZE | (key[at] & 0xFF);
        }
        return mix(hash * 31 + rest);
    }

    public static long of(byte[] key, long time) {
        return of(key) ^ mix(time);
    }

    public static long mix(long bits) {
        long once = (bits ^ bits >>> 32) * 0x9E3779B97F4A7C15L;
        long twice = (once ^ once >>> 29) * 0xBF58476D1CE4E5B9L;
        return twice ^ twice >>> 32;
    }
}
