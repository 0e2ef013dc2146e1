package io.millrace.state.memory;

import io.millrace.state.StoreKind;
import io.millrace.support.BloomFilter;
import io.millrace.support.KeyHash;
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

    /** How much a scan reads in the time of one read that finds nothing. */
    private static final int SCANNED_BYTES_PER_MISS = 8 << 10;

    /** What a row costs a scan beside its bytes. */
    private static final int ROW_COST_BYTES = 512;

    private static final int SCANNED_ROWS_PER_WRITTEN = 4;

    private static final AtomicLong TOTAL_BYTES = new AtomicLong();

    private final DiskRows disk;
    private final long limitBytes;
    private final AtomicLong misses = new AtomicLong();
    private volatile @Nullable BloomFilter complete;

    /** Has the keys before {@link #resumeAt}, and all that were written since it was begun. */
    private @Nullable BloomFilter partial;

    private @Nullable Entry resumeAt;

    KeyFilter(DiskRows disk, long budgetBytes) {
        this.disk = disk;
        this.limitBytes = budgetBytes / BUDGET_DIVISOR;
    }

    boolean mayContain(byte[] key, long time) {
        BloomFilter filter = complete;
        return filter == null || filter.mayContain(KeyHash.of(key, time));
    }

    /** Notes what the disk has answered for a key that it let through. */
    void learn(Entry row) {
        if (row.value == null && (disk.layout.kind == StoreKind.KEY_VALUE || disk.layout.kind == StoreKind.WINDOW)) {
            misses.incrementAndGet();
        }
    }

    /** Must know of each row before the disk does. */
    void add(List<Entry> rows) {
        BloomFilter filter = complete;
        for (int i = 0; i < rows.size() && (filter != null || partial != null); i++) {
            Entry row = Prefetch.row(rows, i);
            add(row, filter);
            add(row, partial);
        }
    }

    private static void add(Entry row, @Nullable BloomFilter filter) {
        if (filter != null) {
            filter.add(KeyHash.of(row.key, row.time));
        }
    }

    /** Follows a write. It scans no more than a few times as many rows as that had. */
    void build(long writtenRows) {
        if (partial == null && misses.get() > 0) {
            beginIfWorthIt();
        }
        BloomFilter filter = partial;
        if (filter == null) {
            return;
        }
        long[] left = {SCANNED_ROWS_PER_WRITTEN * writtenRows};
        if (disk.scanAddresses(resumeAt, row -> {
            add(row, filter);
            resumeAt = row;
            return left[0]-- > 0;
        })) {
            release(complete);
            complete = filter;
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
            partial = new BloomFilter(bytes);
            resumeAt = null;
            count(partial.bytes());
        }
    }

    /** Lets every key through, until it has been built again. */
    void clear() {
        release(complete);
        release(partial);
        complete = null;
        partial = null;
    }

    private static void release(@Nullable BloomFilter filter) {
        if (filter != null) {
            count(-filter.bytes());
        }
    }

    private static void count(long bytes) {
        TOTAL_BYTES.addAndGet(bytes);
        TaskMemory.countShared(bytes);
    }
}
