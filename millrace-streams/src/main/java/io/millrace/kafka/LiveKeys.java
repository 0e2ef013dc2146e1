package io.millrace.kafka;

import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, within a bound in bytes, whether a log leaves any key with a value. Where it has to, it follows only a range
 * of the keys, and must be shown the log again for the next.
 */
final class LiveKeys {
    /** A node of the tree, and an array's header. */
    private static final int KEY_OVERHEAD_BYTES = 64;

    private final long maxBytes;
    private final NavigableSet<byte[]> keys = new TreeSet<>(Arrays::compare);
    private long bytes;
    private byte[] from = {};

    /** The first key that is left for a later pass. */
    private byte @Nullable [] to;

    LiveKeys(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    void see(byte[] key, boolean hasValue) {
        if (Arrays.compare(key, from) < 0 || (to != null && Arrays.compare(key, to) >= 0)) {
            return;
        }
        if (hasValue ? keys.add(key) : keys.remove(key)) {
            bytes += (hasValue ? 1L : -1L) * (KEY_OVERHEAD_BYTES + key.length);
        }
        while (bytes > maxBytes && keys.size() > 1) {
            to = Objects.requireNonNull(keys.pollLast());
            bytes -= KEY_OVERHEAD_BYTES + to.length;
        }
    }

    /** Whether one is found, by showing it the same log as often as that takes. */
    boolean anyAfter(Runnable pass) {
        pass.run();
        while (keys.isEmpty() && to != null) {
            from = to;
            to = null;
            pass.run();
        }
        return !keys.isEmpty();
    }
}
