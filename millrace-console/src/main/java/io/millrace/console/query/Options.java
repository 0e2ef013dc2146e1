package io.millrace.console.query;

import org.jspecify.annotations.Nullable;

/** How a question is to be answered. The methods of {@link RoutedStore} explain each part. */
record Options(
        long timeoutMs,
        boolean standby,
        @Nullable Long maxLag,
        @Nullable Long partition,
        long limit,
        @Nullable String cursor,
        boolean count) {
    static final int MAX_LIMIT = 1_000;
    static final long MAX_TIMEOUT_MS = 60_000;
    static final Options DEFAULT = new Options(10_000, false, null, null, 100, null, false);

    Options {
        require(1 <= timeoutMs && timeoutMs <= MAX_TIMEOUT_MS, "timeoutMs must be from 1 to " + MAX_TIMEOUT_MS + ".");
        require(
                1 <= limit && limit <= MAX_LIMIT,
                "limit must be from 1 to " + MAX_LIMIT + ". Use the cursor for more.");
        require(maxLag == null || (standby && maxLag >= 0), "maxLag cannot be negative, and needs standby=true.");
        require(partition == null || partition >= 0, "partition cannot be negative.");
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new QueryException(QueryException.Reason.BAD_REQUEST, message);
        }
    }
}
