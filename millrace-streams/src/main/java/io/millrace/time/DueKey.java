package io.millrace.time;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key and the time at which it is due. Those of one time are in the order of their bytes, as a store's rows are. */
public final class DueKey implements Comparable<DueKey> {
    public final long timeMs;
    public final byte[] key;

    /** The next of its sorted run, while it is in a {@link DueQueue}. */
    @Nullable
    DueKey next;

    public DueKey(long timeMs, byte[] key) {
        this.timeMs = timeMs;
        this.key = key;
    }

    @Override
    public int compareTo(DueKey other) {
        return timeMs != other.timeMs ? Long.compare(timeMs, other.timeMs) : Arrays.compareUnsigned(key, other.key);
    }
}
