package io.millrace.support;

/** A set of {@linkplain KeyHash hashes} that may claim others too. All bits of a hash are in one word, which one read finds. */
public final class BloomFilter {
    private static final int BITS_SET_PER_HASH = 4;

    private final long[] words;

    public BloomFilter(long bytes) {
        words = new long[Math.toIntExact(bytes / Long.BYTES)];
    }

    public long bytes() {
        return (long) words.length * Long.BYTES;
    }

    public void add(long hash) {
        words[wordOf(hash)] |= bitsOf(hash);
    }

    public boolean mayContain(long hash) {
        return (~words[wordOf(hash)] & bitsOf(hash)) == 0;
    }

    private int wordOf(long hash) {
        return (int) (((hash >>> Integer.SIZE) * words.length) >>> Integer.SIZE);
    }

    private static long bitsOf(long hash) {
        long bits = 0;
        for (int i = 0; i < BITS_SET_PER_HASH; i++) {
            // A shift goes by the lowest six bits of its distance.
            bits |= 1L << (hash >>> (6 * i));
        }
        return bits;
    }
}
