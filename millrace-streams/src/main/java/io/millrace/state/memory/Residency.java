package io.millrace.state.memory;

import io.millrace.state.NextKeys;
import io.millrace.state.StoreKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads one store's rows from disk and drops them from the heap, and keeps each segment's account of which rows need not
 * be looked for on disk. Used under the task's lock.
 */
final class Residency {
    /** A key with more rows in one segment is read from the disk page by page instead of being kept. */
    private static final int MAX_LOADED_RUN_ROWS = 4096;
    /** The same for their size. */
    private static final int MAX_LOADED_RUN_BYTES = 4 << 20;

    /** How many of a key's rows beyond the wanted time are worth reading, to have all its later ones in memory. */
    private static final int MAX_READ_AHEAD_ROWS = 64;

    private final Segments segments;
    private final RowLayout layout;
    private final DiskRows disk;
    private final KeyFilter filter;
    private final ReadAhead readAhead;
    private final Runnable endWrite;

    /** @param endWrite waits for any write to the disk that is under way */
    Residency(Segments segments, DiskRows disk, KeyFilter filter, Runnable endWrite) {
        this.segments = segments;
        this.layout = segments.layout;
        this.disk = disk;
        this.filter = filter;
        this.readAhead = new ReadAhead(segments, filter);
        this.endWrite = endWrite;
    }

    /** The row as the disk has it, in an entry that has no value if there is none. */
    Entry read(Segment segment, byte[] key, long time, long minor) {
        Entry row = new Entry(layout, key, time, minor);
        if (filter.mayContain(key, time)) {
            filter.learn(disk.read(null, segment.id, row));
        }
        return row;
    }

    /** The disk, unless it is known to have no such row. */
    @Nullable
    DiskRows thatMayHave(byte[] key, long time) {
        return filter.mayContain(key, time) ? disk : null;
    }

    void readAhead(Segment segment, NextKeys keys) {
        readAhead.load(disk, segment, keys);
    }

    /**
     * Visits the rows on disk that have no entry in memory, until the visitor returns false. Bounds are inclusive.
     *
     * @param missing is asked about each address in turn, and false only for one that has an entry
     */
    void scanMissing(
            Segment segment,
            boolean byTime,
            Entry from,
            @Nullable Entry to,
            boolean forward,
            Predicate<Entry> missing,
            Predicate<Entry> visitor) {
        if (byTime) {
            if (!segment.timeIndexOnDisk) {
                // The index would miss the rows of a write that began without it.
                endWrite.run();
                disk.indexByTime(null, segment.id);
                segment.timeIndexOnDisk = true;
            }
            disk.scanByTime(null, segment.id, from, to, missing, visitor);
        } else if (forward && layout.kind == StoreKind.KEY_VALUE) {
            scanFromFloor(segment, from, to, missing, visitor);
        } else {
            disk.scan(null, segment.id, from, to, forward, missing, visitor);
        }
    }

    /** Keeps a queue, which is read and deleted at its head, from stepping over the same deleted rows again. */
    private void scanFromFloor(
            Segment segment, Entry from, @Nullable Entry to, Predicate<Entry> missing, Predicate<Entry> visitor) {
        Entry floor = segment.diskFloor != null ? segment.diskFloor : new Entry(layout, RowLayout.NO_BYTES, 0, 0);
        if (layout.keyOrder.compare(from, floor) > 0) {
            disk.scan(null, segment.id, from, to, true, missing, visitor);
        } else if (to == null || layout.keyOrder.compare(floor, to) <= 0) {
            List<Entry> first = new ArrayList<>(1);
            disk.scan(null, segment.id, floor, to, true, missing, row -> {
                if (first.isEmpty()) {
                    first.add(row);
                }
                return visitor.test(row);
            });
            Entry reached = !first.isEmpty() ? first.get(0) : to != null ? to : floor;
            segment.diskFloor = new Entry(layout, reached.key, 0, 0);
        }
    }

    /** Brings the key's rows from this time on into memory, and returns false if they are too many. */
    boolean loadRun(Segment segment, byte[] key, int hash, long fromTime, long toTime) {
        Entry coverage = segment.coverage(key, hash);
        Entry from = new Entry(layout, key, Math.max(fromTime, segment.firstTime), 0);
        Entry to = new Entry(layout, key, coverage == null ? segment.lastTime : coverage.timestampMs, -1);
        Query.Keys only = Query.Keys.between(key, key);
        List<Entry> rows = new ArrayList<>();
        long[] bytes = {0};
        boolean readAll = disk.scan(
                null,
                segment.id,
                from,
                to,
                true,
                address -> only.contain(address.key) && segment.at(address) == null,
                row -> {
                    rows.add(row);
                    int ahead = rows.size() - MAX_READ_AHEAD_ROWS;
                    bytes[0] += row.payloadBytes();
                    return rows.size() < MAX_LOADED_RUN_ROWS
                            && bytes[0] < MAX_LOADED_RUN_BYTES
                            && (ahead < 0 || rows.get(ahead).time <= toTime);
                });
        if (!readAll) {
            return false;
        }
        rows.forEach(row -> segments.add(segment, row, hash));
        if (coverage == null) {
            coverage = new Entry(layout, key, Segment.COVERAGE, Segment.COVERAGE);
            segments.add(segment, coverage, hash);
        }
        coverage.timestampMs = from.time;
        return true;
    }

    void forgetReadAhead() {
        readAhead.forget();
    }

    /** Drops entries whose rows the disk has, from the oldest segment on and the recently used last. No write may be under way. */
    void evict(long wantedBytes) {
        readAhead.forget();
        long left = wantedBytes;
        for (Segment segment : segments.oldestFirst()) {
            for (int pass = 0; pass < 2 && left > 0 && segment.cleanBytes > 0; pass++) {
                long before = segment.cleanBytes;
                victims(segment, left).forEach(entry -> evict(segment, entry));
                left -= before - segment.cleanBytes;
            }
        }
    }

    private static List<Entry> victims(Segment segment, long wantedBytes) {
        List<Entry> victims = new ArrayList<>();
        long[] found = {0};
        segment.keys.sweep(entry -> {
            if (entry.pending == null && !entry.unwritten && !entry.referenced) {
                victims.add(entry);
                found[0] += entry.heapBytes();
            }
            entry.referenced = false;
            return found[0] < wantedBytes;
        });
        return victims;
    }

    private void evict(Segment segment, Entry entry) {
        if (!entry.indexed) {
            return;
        }
        segments.remove(segment, entry);
        if (entry.value != null) {
            segment.complete = false;
            Entry coverage = segment.coverage(entry.key, entry.hash);
            if (coverage != null) {
                coverage.timestampMs = Math.max(coverage.timestampMs, entry.time + 1);
                if (entry.time >= segment.lastTime) {
                    segments.remove(segment, coverage);
                }
            }
            if (segment.diskFloor != null && layout.keyOrder.compare(entry, segment.diskFloor) < 0) {
                segment.diskFloor = new Entry(layout, entry.key, 0, 0);
            }
        }
    }

    /** Makes segments complete again, newest first, for as long as they seem to fit. */
    void reload(TaskMemory memory) {
        List<Segment> all = segments.oldestFirst();
        for (int i = all.size() - 1; i >= 0; i--) {
            Segment segment = all.get(i);
            if (!segment.complete) {
                if (disk.approximateHeapBytes() / all.size() > memory.roomBytes()) {
                    return;
                }
                segment.complete = disk.scan(
                        null,
                        segment.id,
                        new Entry(layout, RowLayout.NO_BYTES, 0, 0),
                        null,
                        true,
                        address -> segment.at(address) == null,
                        row -> {
                            segments.add(segment, row, KeyIndex.hash(row.key));
                            return memory.roomBytes() > 0;
                        });
            }
        }
    }
}
