package io.millrace.state;

/**
 * What a windowed aggregation or join asks of its store beyond the retention, which holds wherever it is longer.
 *
 * <p>If such a store caches, its expired rows moreover stay visible until a commit drops their segment. Updates leave a
 * cache late, and a join that they reach must still find the same window in the other table. And no segment is
 * dropped while the store fits its share of the cache, because that of Kafka Streams shows such windows and users rely on it.
 *
 * @param shownMs for how long users and joins see a row
 * @param keptMs for how long the aggregation itself can recall it; at least {@code shownMs}
 */
public record Lifetime(long shownMs, long keptMs) {
    /** For a store that needs no more than its retention. */
    public static final Lifetime RETENTION = new Lifetime(0, 0);
}
