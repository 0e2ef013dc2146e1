package io.millrace.operator.timer;

import io.millrace.support.BloomFilter;
import io.millrace.support.KeyHash;
import io.millrace.time.DueKey;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells which entries of a {@link Schedule} may be out of date. The others need no look at their rows, most of which are on
 * disk by the time they are due. It errs only towards a look, and takes 512 KiB at most.
 */
final class ChangedKeys {
    private static final int FIRST_FILTER_BYTES = 512;
    private static final int MAX_FILTER_BYTES = 32 << 10;
    private static final int GROWTH = 8;
    private static final int MAX_FILTERS = 16;
    private static final int BYTES_PER_KEY = 2;

    /** The keys that changed during some time. */
    private static final class Generation {
        final BloomFilter keys;
        int count;

        /** Their later entries were made after those changes. */
        long upToMs = Schedule.NONE;

        Generation(long bytes) {
            keys = new BloomFilter(bytes);
        }
    }

    /** Oldest first. */
    private final List<Generation> generations = new ArrayList<>();

    private long allUpToMs = Schedule.NONE;

    boolean mayBeOutOfDate(DueKey entry) {
        long hash = KeyHash.of(entry.key);
        boolean found = entry.timeMs <= allUpToMs;
        for (int i = 0; i < generations.size() && !found; i++) {
            Generation generation = generations.get(i);
            found = entry.timeMs <= generation.upToMs && generation.keys.mayContain(hash);
        }
        return found;
    }

    /** Says that any entry up to this time may be out of date. */
    void addAll(long upToMs) {
        allUpToMs = Math.max(allUpToMs, upToMs);
    }

    /**
     * The same for one key's entries.
     *
     * @param firstMs the schedule has no earlier entry
     */
    void add(byte[] key, long upToMs, long firstMs) {
        if (upToMs <= allUpToMs) {
            return;
        }
        Generation newest = withRoom(firstMs);
        long hash = KeyHash.of(key);
        newest.count += newest.keys.mayContain(hash) ? 0 : 1;
        newest.keys.add(hash);
        newest.upToMs = Math.max(newest.upToMs, upToMs);
    }

    private Generation withRoom(long firstMs) {
        long bytes = FIRST_FILTER_BYTES;
        if (!generations.isEmpty()) {
            Generation newest = generations.get(generations.size() - 1);
            if (newest.count < newest.keys.bytes() / BYTES_PER_KEY) {
                return newest;
            }
            bytes = Math.min(MAX_FILTER_BYTES, GROWTH * newest.keys.bytes());
        }
        generations.removeIf(generation -> generation.upToMs < firstMs || generation.upToMs <= allUpToMs);
        if (generations.size() == MAX_FILTERS) {
            addAll(generations.remove(0).upToMs);
        }
        Generation next = new Generation(bytes);
        generations.add(next);
        return next;
    }
}
