package io.millrace.state.memory;

import io.millrace.state.StoreKind;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of the keys, or the keys and windows, that a store has on disk. It answers for a new key with one read of memory,
 * where RocksDB asks each of its sorted runs.
 *
 * <p>It is built once the reads that found nothing have cost as much as building it, and again by the same rule when it
 * has filled up. Each write to the disk takes that a step further, so that none is held up for long.
 *
 * <p>Only the thread that is writing to the disk changes it. Readers may miss the keys of a write that is under way, but
 * do not ask for those: see {@link Spill}.
 */
final class KeyFilter {
    /** The filters of a process share this fraction of the heap budget. */
    private static final int BUDGET_DIVISOR = 8;

    /** Leaves room for the store to grow to four times its size. */
    private static final int WANTED_BYTES_PER_ROW = 4;

    private static final int MIN_BYTES_PER_ROW = 1;
    private static final long MAX_BYTES = 1L << 30;
    private static final int BITS_SET_PER_KEY = 4;

    /** How much a scan reads in the time of one read that finds nothing. */
    private static final int SCANNED_BYTES_PER_MISS = 8 << 10;

    /** What a row costs a scan beside its bytes. */
    private static final int ROW_COST_BYTES = 512;

    private static final int SCANNED_ROWS_PER_WRITTEN = 4;

    private static final AtomicLong TOTAL_BYTES = new AtomicLong();

    private final DiskRows disk;
    private final long limitBytes;
    private final AtomicLong misses = new AtomicLong();
    private volatile long @Nullable [] complete;

    /** Has the keys before {@link #resumeAt}, and all that were written since it was begun. */
    private long @Nullable [] partial;

    private @Nullable Entry resumeAt;

    KeyFilter(DiskRows disk, long budgetBytes) {
        this.disk = disk;
        this.limitBytes = budgetBytes / BUDGET_DIVISOR;
    }

    boolean mayContain(byte[] key, long time) {
        long[] words = complete;
        if (words == null) {
            return true;
        }
        long hash = KeyIndex.longHash(key, time);
        return (~words[wordOf(hash, words)] & bitsOf(hash)) == 0;
    }

    /** Notes what the disk has answered for a key that it let through. */
    void learn(Entry row) {
        if (row.value == null && (disk.layout.kind == StoreKind.KEY_VALUE || disk.layout.kind == StoreKind.WINDOW)) {
            misses.incrementAndGet();
        }
    }

    /** Must know of each row before the disk does. */
    void add(List<Entry> rows) {
        long[] words = complete;
        for (int i = 0; i < rows.size() && (words != null || partial != null); i++) {
            Entry row = Prefetch.row(rows, i);
            add(row, words);
            add(row, partial);
        }
    }

    private static void add(Entry row, long @Nullable [] words) {
        if (words != null) {
            long hash = KeyIndex.longHash(row.key, row.time);
            words[wordOf(hash, words)] |= bitsOf(hash);
        }
    }

    private static int wordOf(long hash, long[] words) {
        return (int) (((hash >>> Integer.SIZE) * words.length) >>> Integer.SIZE);
    }

    private static long bitsOf(long hash) {
        long bits = 0;
        for (int i = 0; i < BITS_SET_PER_KEY; i++) {
            // A shift goes by the lowest six bits of its distance.
            bits |= 1L << (hash >>> (6 * i));
        }
        return bits;
    }

    /** Follows a write. It scans no more than a few times as many rows as that had. */
    void build(long writtenRows) {
        if (partial == null && misses.get() > 0) {
            beginIfWorthIt();
        }
        long[] words = partial;
        if (words == null) {
            return;
        }
        long[] left = {SCANNED_ROWS_PER_WRITTEN * writtenRows};
        if (disk.scanAddresses(resumeAt, row -> {
            add(row, words);
            resumeAt = row;
            return left[0]-- > 0;
        })) {
            release(complete);
            complete = words;
            partial = null;
            misses.set(0);
        }
    }

    private void beginIfWorthIt() {
        long rows = disk.approximateRows();
        if (misses.get() < (rows * ROW_COST_BYTES + disk.approximateBytes()) / SCANNED_BYTES_PER_MISS) {
            return;
        }
        misses.set(0);
        long bytes = Math.min(Math.min(rows * WANTED_BYTES_PER_ROW, MAX_BYTES), (limitBytes - TOTAL_BYTES.get()) / 2);
        if (bytes >= Math.max(Long.BYTES, rows * MIN_BYTES_PER_ROW)) {
            partial = new long[(int) (bytes / Long.BYTES)];
            resumeAt = null;
            count((long) partial.length * Long.BYTES);
        }
    }

    /** Lets every key through, until it has been built again. */
    void clear() {
        release(complete);
        release(partial);
        complete = null;
        partial = null;
    }

    private static void release(long @Nullable [] words) {
        if (words != null) {
            count((long) -words.length * Long.BYTES);
        }
    }

    private static void count(long bytes) {
        TOTAL_BYTES.addAndGet(bytes);
        TaskMemory.countShared(bytes);
    }
}
