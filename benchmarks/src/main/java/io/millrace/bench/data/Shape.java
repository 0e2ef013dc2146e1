package io.millrace.bench.data;

/**
 * What the records of a feed are like.
 *
 * @param skew the power of an even draw from 0 to 1 that picks a key. No power leaves a key out.
 */
public record Shape(int keys, int skew, int valueBytes) {
    /** The busiest key gets 2% of the records, and the busiest tenth 46%. */
    public static final Shape USUAL = new Shape(100_000, 3, 100);
}
