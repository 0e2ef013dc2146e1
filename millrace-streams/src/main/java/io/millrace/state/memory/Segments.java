package io.millrace.state.memory;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** One store's segments in time order, and the count of the heap that their unchanged entries take. */
final class Segments {
    /** More than an empty segment takes, since each one also costs time whenever the store is written to disk. */
    private static final int SEGMENT_BYTES = 4096;

    final RowLayout layout;
    private final List<Segment> all = new ArrayList<>();

    /** Null if the rows cannot leave the heap. They are then outside the budget, which could do nothing about them. */
    private final @Nullable TaskMemory memory;

    private @Nullable Segment recent;

    Segments(RowLayout layout, @Nullable TaskMemory memory) {
        this.layout = layout;
        this.memory = memory;
    }

    List<Segment> oldestFirst() {
        return all;
    }

    /** Null means that there is no row at this time, on disk either. */
    @Nullable
    Segment at(long time) {
        if (recent == null || time < recent.firstTime || time > recent.lastTime) {
            int index = indexFrom(time);
            recent = index < all.size() && all.get(index).firstTime <= time ? all.get(index) : null;
        }
        return recent;
    }

    Segment getOrCreate(long time) {
        Segment segment = at(time);
        if (segment == null) {
            segment = new Segment(layout, layout.segmentOf(time), true);
            all.add(indexFrom(time), segment);
        }
        return segment;
    }

    /** The position of the first segment that reaches this time or lies after it. */
    int indexFrom(long time) {
        int low = 0;
        int high = all.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (all.get(middle).lastTime < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The time from which all rows are in memory and take no more than this. */
    long startOfNewest(long maxBytes) {
        long bytes = 0;
        long start = Long.MAX_VALUE;
        for (int i = all.size() - 1; i >= 0; i--) {
            Segment segment = all.get(i);
            bytes += SEGMENT_BYTES + Math.max(segment.cleanBytes, segment.rows * Entry.OVERHEAD_BYTES);
            if (bytes > maxBytes || !segment.complete) {
                break;
            }
            start = segment.firstTime;
        }
        return start;
    }

    /** Drops the segments that end before this time, which must hold no pending write. */
    void dropBefore(long time) {
        List<Segment> expired = all.subList(0, indexFrom(time));
        expired.forEach(segment -> countClean(segment, -segment.cleanBytes));
        expired.clear();
        recent = null;
    }

    void clear() {
        all.forEach(segment -> countClean(segment, -segment.cleanBytes));
        all.clear();
        recent = null;
    }

    /** Takes in an entry whose address is free. */
    void add(Segment segment, Entry entry, int hash) {
        segment.add(entry, hash);
        if (entry.value != null) {
            segment.setPresent(entry, true);
        }
        countClean(segment, entry.heapBytes());
    }

    /** Lets go of an entry that has no pending write. */
    void remove(Segment segment, Entry entry) {
        if (entry.value != null) {
            segment.setPresent(entry, false);
        }
        segment.remove(entry);
        countClean(segment, -entry.heapBytes());
    }

    /** Replaces the row of an entry that is not counted as clean just now. */
    void set(@Nullable Segment segment, Entry entry, byte @Nullable [] value, long timestampMs, Header[] headers) {
        if (segment != null && (value == null) != (entry.value == null)) {
            segment.setPresent(entry, value != null);
        }
        entry.setValue(value);
        entry.timestampMs = timestampMs;
        if (layout.keepsHeaders) {
            entry.headers = headers;
        }
    }

    /** Counts an entry as clean again, now that its row is the confirmed one. */
    void settle(Segment segment, Entry entry) {
        countClean(segment, entry.heapBytes());
        if (entry.value != null || entry.onDisk) {
            markUnwritten(segment, entry);
        } else {
            removeAbsent(segment, entry);
        }
    }

    /** Lets go of a clean entry whose row is neither in memory nor on disk. */
    void removeAbsent(Segment segment, Entry entry) {
        if (entry.unwritten) {
            segment.cancelWrite(entry);
        }
        remove(segment, entry);
    }

    /** Notes that the disk, if the store has one, lacks the entry's confirmed row. */
    void markUnwritten(Segment segment, Entry entry) {
        if (memory != null && !entry.unwritten) {
            entry.unwritten = true;
            segment.unwritten.add(entry);
        }
    }

    void countClean(Segment segment, long bytes) {
        segment.cleanBytes += bytes;
        if (memory != null) {
            memory.countClean(bytes);
        }
    }

    long cleanBytes() {
        return all.stream().mapToLong(segment -> segment.cleanBytes).sum();
    }
}
