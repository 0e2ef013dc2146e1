package io.millrace.state.rocksdb;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * Keeps the last scan's cursor for the next, since creating one costs about as much as a short scan. A cursor shows no
 * later write, and keeps the memtables and files that it began with, so it must be {@linkplain #discard discarded} after
 * each change, and now and then. Safe for any thread.
 */
final class SpareCursor {
    private @Nullable Cursor spare;
    private long discards;

    /** See {@link Database#scan}. */
    boolean scan(
            Families families, byte[] from, byte @Nullable [] end, boolean forward, Predicate<RocksIterator> visitor)
            throws RocksDBException {
        Cursor cursor;
        long discardsBefore;
        synchronized (this) {
            cursor = spare;
            spare = null;
            discardsBefore = discards;
        }
        if (cursor == null || !cursor.fits(from, end)) {
            close(cursor);
            try (ReadOptions options = new ReadOptions()) {
                cursor = new Cursor(families.rocks(), families.rows(), options, from, end);
            }
        }
        boolean kept = false;
        try {
            boolean readAll = cursor.scan(from, end, forward, visitor);
            kept = keep(cursor, discardsBefore);
            return readAll;
        } finally {
            if (!kept) {
                cursor.close();
            }
        }
    }

    private synchronized boolean keep(Cursor cursor, long discardsBefore) {
        if (spare != null || discards != discardsBefore) {
            return false;
        }
        spare = cursor;
        return true;
    }

    /** Also applies to the cursors that are in use. */
    synchronized void discard() {
        discards++;
        close(spare);
        spare = null;
    }

    private static void close(@Nullable Cursor cursor) {
        if (cursor != null) {
            cursor.close();
        }
    }
}
