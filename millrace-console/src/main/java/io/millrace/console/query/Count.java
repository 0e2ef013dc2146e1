package io.millrace.console.query;

/**
 * How many rows a query has on all its pages.
 *
 * @param complete false if time ran out, so that there are at least this many
 */
record Count(long rows, boolean complete) {
    static final Count NONE = new Count(0, true);

    Count plus(Count other) {
        return new Count(rows + other.rows, complete && other.complete);
    }
}
