package io.millrace.state;

/**
 * What a store supplier says about its store.
 *
 * @param persistent whether rows may live in RocksDB, rather than only on the heap
 * @param retentionMs how long windows, sessions or old versions are kept; 0 for a key-value store
 * @param segmentMs the span of time that is dropped as a whole when it expires; 0 for a key-value store
 * @param windowSizeMs 0 except for a window store
 * @param keepsDuplicates whether a put adds a row beside those with the same key and window start
 * @param maxRows the size beyond which the least recently used row is deleted, or {@link #UNBOUNDED}
 */
public record StoreShape(
        StoreKind kind,
        boolean persistent,
        long retentionMs,
        long segmentMs,
        long windowSizeMs,
        boolean keepsDuplicates,
        int maxRows) {
    public static final int UNBOUNDED = -1;

    public static StoreShape keyValue(boolean persistent) {
        return new StoreShape(StoreKind.KEY_VALUE, persistent, 0, 0, 0, false, UNBOUNDED);
    }

    /** Names this kind of store in the tags of its metrics. */
    public String metricsScope() {
        return (persistent ? "rocksdb" : "in-memory")
                + switch (kind) {
                    case KEY_VALUE, VERSIONED -> maxRows == UNBOUNDED ? "" : "-lru";
                    case WINDOW -> "-window";
                    case SESSION -> "-session";
                };
    }
}
