package io.millrace.bench.loop;

import org.jspecify.annotations.Nullable;

/** Where a loop writes. */
interface Sink {
    void output(byte[] key, byte @Nullable [] value);

    void changelog(byte[] key, byte @Nullable [] value);

    /** A row of a table that is both state and result. */
    default void update(byte[] key, byte @Nullable [] value) {
        changelog(key, value);
        output(key, value);
    }
}
