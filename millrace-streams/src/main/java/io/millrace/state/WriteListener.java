package io.millrace.state;

import org.jspecify.annotations.Nullable;

/** Hears of each write to a key-value store, on the thread that makes it. A restore is no write. */
@FunctionalInterface
public interface WriteListener {
    /** Takes the row as it is before the write, if there is one. */
    void beforeWrite(byte[] key, @Nullable Row replaced, boolean deletes, long timestampMs);
}
