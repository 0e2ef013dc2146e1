package io.millrace.state.memory;

/**
 * How many rows a store's next scan should read at first, going by the scans before it. Each further page costs a seek,
 * and many scans look only at their head. Any size gives the same rows, so threads may race for it.
 */
final class FirstPage {
    private static final int MIN_ROWS = 4;
    private static final int MAX_ROWS = 64;

    private int rows = MIN_ROWS;

    int rows() {
        return rows;
    }

    /** A scan that has run out of rows might have taken more, so it never makes the page smaller. */
    void learn(long takenRows, boolean ranOut) {
        long wanted = ranOut ? Math.max(rows, takenRows + 1) : takenRows;
        rows = (int) Math.max(MIN_ROWS, Math.min(MAX_ROWS, wanted));
    }
}
