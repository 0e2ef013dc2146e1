package io.millrace.state;

/** Hears of each write to a key-value store, on the thread that makes it. A restore is no write. */
@FunctionalInterface
public interface WriteListener {
    /** The store still has the row as it was. */
    void beforeWrite(byte[] key, boolean deletes, long timestampMs);
}
