package io.millrace.bench.data;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes records and gives their checksum. */
public abstract class Tally {
    private Tally() {}

    public abstract void add(byte[] key, byte @Nullable [] value);

    public abstract Checksum checksum();

    /** For a stream, of which every record counts. */
    public static Tally everyRecord() {
        return new Tally() {
            private long records;
            private long sum;

            @Override
            public void add(byte[] key, byte @Nullable [] value) {
                records++;
                sum += value == null ? hash(0, key) : hash(hash(0, key), value);
            }

            @Override
            public Checksum checksum() {
                return new Checksum(records, sum);
            }
        };
    }

    /**
     * For a table, of which only each key's last value counts, since an engine may coalesce updates. Holds two numbers
     * per key.
     */
    public static Tally lastPerKey() {
        return new Tally() {
            private final Map<Long, Long> last = new HashMap<>();

            @Override
            public void add(byte[] key, byte @Nullable [] value) {
                long keyHash = hash(0, key);
                if (value == null) {
                    last.remove(keyHash);
                } else {
                    last.put(keyHash, hash(keyHash, value));
                }
            }

            @Override
            public Checksum checksum() {
                return new Checksum(
                        last.size(),
                        last.values().stream().mapToLong(Long::longValue).sum());
            }
        };
    }

    // The shift makes the hash non-linear. Without it, two keys that swapped their values could give the same sum.
    private static long hash(long seed, byte[] bytes) {
        long hash = seed + bytes.length + 1;
        for (byte next : bytes) {
            hash = hash * 0x9E3779B97F4A7C15L + next;
            hash ^= hash >>> 29;
        }
        return hash * 0xBF58476D1CE4E5B9L;
    }
}
