package io.millrace.state.memory;

import io.millrace.state.NextKeys;
import io.millrace.state.StoreKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries of one span of time that are in memory. A key-value store has a single segment. */
final class Segment {
    /**
     * The time and minor of a key's coverage note. That is an entry without a value, whose timestamp says from which time
     * on all of the key's rows in this segment are in memory.
     */
    static final long COVERAGE = Long.MIN_VALUE;

    /** Rows are read ahead of their writes, but not by more than this. */
    private static final int MAX_MISSES = 4 * NextKeys.MAX;

    final long id;
    final long firstTime;
    final long lastTime;
    final KeyIndex keys = new KeyIndex();

    /** The entries that the disk lacks. Up to half may be leftovers whose {@link Entry#unwritten} has been cleared since. */
    final List<Entry> unwritten = new ArrayList<>();

    private int skipped;

    /** How many entries it has taken in while incomplete, less the writes since. */
    private int misses;

    private final boolean isKeyValue;

    /** Whether every row is in memory, so that RocksDB need not be asked. */
    boolean complete;

    /** Whether RocksDB also lists this segment's rows by time. */
    boolean timeIndexOnDisk;

    /** In key order, every row in RocksDB below this address has an entry in memory. */
    @Nullable
    Entry diskFloor;

    /** The heap of the entries that have no pending write. */
    long cleanBytes;

    long rows;

    private long entries;

    // Built by the first read that needs one, and then maintained. Leaving absent rows out keeps a scan from the head
    // of a queue cheap; only readers of confirmed data need them, as their deletion may be unconfirmed.
    private record Sorted(boolean withAbsent, SortedIndex<Entry> entries) {}

    private final List<Sorted> sorted = new ArrayList<>();

    Segment(RowLayout layout, long id, boolean complete) {
        this.id = id;
        this.isKeyValue = layout.kind == StoreKind.KEY_VALUE;
        this.firstTime = layout.firstTimeOf(id);
        this.lastTime = layout.lastTimeOf(id);
        this.complete = complete;
    }

    /** Adds an entry for an absent row. */
    void add(Entry entry, int hash) {
        keys.add(entry, hash);
        entries++;
        misses = complete ? 0 : Math.min(MAX_MISSES, misses + 1);
        updateSorted(entry, true, true);
    }

    /**
     * Whether a write seems to be to a row that was not in memory. That row went unused for as long as the heap lasts, so
     * it is unlikely to be written again before a commit.
     */
    boolean takeMiss() {
        boolean missed = misses > 0;
        misses -= missed ? 1 : 0;
        return missed;
    }

    /** Removes the entry of an absent row. */
    void remove(Entry entry) {
        keys.remove(entry);
        entries--;
        updateSorted(entry, true, false);
    }

    /** Notes that an unwritten row has gone before the disk learnt of it. */
    void cancelWrite(Entry entry) {
        entry.unwritten = false;
        if (++skipped * 2 > unwritten.size()) {
            pruneUnwritten();
        }
    }

    void pruneUnwritten() {
        if (skipped > 0) {
            unwritten.removeIf(entry -> !entry.unwritten);
            skipped = 0;
        }
    }

    /** Notes that the entry's row has appeared or has gone. */
    void setPresent(Entry entry, boolean present) {
        rows += present ? 1 : -1;
        updateSorted(entry, false, present);
    }

    /** Whether any entry has no value. */
    boolean hasAbsentRows() {
        return entries > rows;
    }

    @Nullable
    Entry at(Entry address) {
        return keys.find(address.key, KeyIndex.hash(address.key), address.time, address.minor);
    }

    @Nullable
    Entry coverage(byte[] key, int hash) {
        return keys.find(key, hash, COVERAGE, COVERAGE);
    }

    /** Whether all the key's rows from this time on are in memory. */
    boolean covers(byte[] key, int hash, long fromTime) {
        if (complete) {
            return true;
        }
        Entry coverage = coverage(key, hash);
        return coverage != null && coverage.timestampMs <= Math.max(fromTime, firstTime);
    }

    SortedIndex<Entry> sorted(Comparator<Entry> order, boolean withAbsent) {
        for (Sorted index : sorted) {
            if (index.withAbsent == withAbsent && order.equals(index.entries.order)) {
                return index.entries;
            }
        }
        SortedIndex<Entry> entries = new SortedIndex<>(order, isKeyValue, entry -> entry);
        keys.forEach(entry -> {
            if (withAbsent ? entry.time != COVERAGE : entry.value != null) {
                entries.add(entry);
            }
        });
        sorted.add(new Sorted(withAbsent, entries));
        return entries;
    }

    private void updateSorted(Entry entry, boolean withAbsent, boolean member) {
        for (int i = 0; i < sorted.size() && entry.time != COVERAGE; i++) {
            Sorted index = sorted.get(i);
            if (index.withAbsent == withAbsent && member) {
                index.entries.add(entry);
            } else if (index.withAbsent == withAbsent) {
                index.entries.remove(entry);
            }
        }
    }
}
