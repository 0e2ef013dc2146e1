package io.millrace.state.rocksdb;

import java.nio.ByteBuffer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.DirectSlice;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * An iterator that can scan one range after another, as the database was when it was created. The bounds are RocksDB's
 * own, so that no scan steps over deleted rows outside them. For one thread at a time.
 */
final class Cursor implements AutoCloseable {
    private static final int MIN_BOUND_BYTES = 128;

    /** RocksDB keeps a pointer to the slice, and reads it again at each seek. */
    private record Bound(ByteBuffer bytes, DirectSlice slice) {
        static Bound withRoomFor(byte[] key) {
            ByteBuffer bytes = ByteBuffer.allocateDirect(Math.max(MIN_BOUND_BYTES, 2 * key.length));
            return new Bound(bytes, new DirectSlice(bytes, 0));
        }

        boolean fits(byte[] key) {
            return key.length <= bytes.capacity();
        }

        void set(byte[] key) {
            bytes.put(0, key);
            slice.setLength(key.length);
        }
    }

    private final Bound lower;
    private final @Nullable Bound upper;
    private final RocksIterator iterator;

    /** It {@link #fits} this range. The options may be closed afterwards. */
    Cursor(RocksDB rocks, ColumnFamilyHandle family, ReadOptions options, byte[] from, byte @Nullable [] end) {
        lower = Bound.withRoomFor(from);
        upper = end == null ? null : Bound.withRoomFor(end);
        options.setIterateLowerBound(lower.slice);
        if (upper != null) {
            options.setIterateUpperBound(upper.slice);
        }
        // A prefix extractor of the user's knows nothing of our keys.
        iterator = rocks.newIterator(family, options.setTotalOrderSeek(true));
    }

    boolean fits(byte[] from, byte @Nullable [] end) {
        return lower.fits(from) && (upper == null ? end == null : end != null && upper.fits(end));
    }

    /** See {@link Database#scan}. */
    boolean scan(byte[] from, byte @Nullable [] end, boolean forward, Predicate<RocksIterator> visitor)
            throws RocksDBException {
        lower.set(from);
        if (upper != null && end != null) {
            upper.set(end);
        }
        if (forward) {
            iterator.seekToFirst();
        } else {
            iterator.seekToLast();
        }
        while (iterator.isValid()) {
            if (!visitor.test(iterator)) {
                return false;
            }
            if (forward) {
                iterator.next();
            } else {
                iterator.prev();
            }
        }
        iterator.status();
        return true;
    }

    @Override
    public void close() {
        iterator.close();
        lower.slice.close();
        if (upper != null) {
            upper.slice.close();
        }
    }
}
