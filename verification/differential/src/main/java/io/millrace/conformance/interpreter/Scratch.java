package io.millrace.conformance.interpreter;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The arrays of serializers that allocate none: one for each length, good until the next call. */
final class Scratch {
    private final Map<Integer, byte[]> byLength = new HashMap<>();
    private byte[] last = {};

    byte[] holding(byte[] bytes) {
        // Few texts are equally long, so reuse alone would seldom show who has kept an array.
        spoil(last);
        last = byLength.computeIfAbsent(bytes.length, byte[]::new);
        System.arraycopy(bytes, 0, last, 0, bytes.length);
        return last;
    }

    static void spoil(byte[] array) {
        Arrays.fill(array, (byte) '!');
    }
}
