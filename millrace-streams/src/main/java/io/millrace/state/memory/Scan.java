package io.millrace.state.memory;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreKind;
import io.millrace.state.memory.Query.Order;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a query's rows a page at a time, merging memory and disk under the task's lock.
 *
 * <p>A page has three sources: overwritten rows, memory and disk. Each is read only as far as those before it, and one that
 * stops early ends the page there. None reads far ahead of the page, so a whole scan takes linear time. A page may be empty.
 *
 * <p>The owner's scan is a snapshot until the next commit: the store tells it of each write ahead of it, and it keeps
 * the row as it was. Once the store has an {@link Overflow}, it reads the disk as it was then instead. Other threads' scans
 * see each page as it is when they copy it.
 */
final class Scan implements RowIterator {
    private static final int FIRST_RUN_PAGE_ROWS = 32;
    private static final int MAX_PAGE_ROWS = 512;
    private static final int MIN_MEMORY_ROWS = 16;
    /** A source ends the page once it has passed over this many entries that give no row. */
    static final int MAX_SKIPPED = 512;
    /** A page ends with the row that brings it to this size. */
    static final int MAX_PAGE_BYTES = 1 << 20;

    private final WriteBackStore store;
    private final RowLayout layout;
    private final Query query;
    private final Reader reader;
    private final long fromTime;
    private final Comparator<Entry> order;
    private final List<Entry> page = new ArrayList<>();
    private int pageRows;
    private int nextRow;

    /** How many rows a page takes from memory if the disk has others. Those that do not fit the page are copied in vain. */
    private int memoryRows = MAX_PAGE_ROWS;

    /** How many rows the pages before this one had. */
    private long earlierRows;

    private boolean closed;

    /** How large the page may grow from the source that is being read. */
    private int limit;

    /** The size of the rows from earlier segments, and of those from the source that is being read. */
    private long pageBytes;

    /** How many entries of the source that is being read have given no row. */
    private int skipped;

    /** Where the page that is being read ends. Null while every source has been read to its end. */
    private @Nullable Entry pageEnd;

    /** Where the reading of memory goes on, if it has stopped only to get past entries of other keys. */
    private @Nullable Entry seekTo;

    private long lastUnwantedTime;

    private boolean exhausted;

    /** Orders the owner's scans by when they were opened, or last gave a row. */
    long lastUse;
    /** The end of the last page. */
    private @Nullable Entry last;

    /** Rows ahead as they were before they were written. Bounded by the writes that the heap budget holds. */
    private @Nullable NavigableSet<Entry> overwritten;

    /** What it reads in place of the store, beside the overwritten rows. */
    private @Nullable FrozenRows frozen;

    Scan(WriteBackStore store, Query query, Reader reader, long oldestTime) {
        this.store = store;
        this.layout = store.layout;
        this.query = query;
        this.reader = reader;

        this.fromTime = Math.max(query.fromTime(), oldestTime);
        this.order = query.order() == Order.KEY ? layout.keyOrder : layout.timeOrder;
        this.pageRows = query.order() == Order.RUN ? FIRST_RUN_PAGE_ROWS : store.firstPage.rows();
    }

    @Override
    public boolean hasNext() {
        store.requireOpen();
        while (nextRow == page.size() && !exhausted) {
            synchronized (store.lock) {
                store.requireOpen();
                if (!readPage()) {
                    stop();
                }
            }
        }
        return nextRow < page.size();
    }

    @Override
    public Row peek() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return page.get(nextRow);
    }

    @Override
    public Row next() {
        Row row = peek();
        nextRow++;
        if (reader == Reader.OWNER) {
            store.scans.noteUse(this);
        }
        return row;
    }

    @Override
    public void close() {
        if (!closed && query.order() != Order.RUN) {
            store.firstPage.learn(earlierRows + nextRow, exhausted && nextRow == page.size());
        }
        closed = true;
        nextRow = page.size();
        if (!exhausted) {
            synchronized (store.lock) {
                stop();
            }
        }
    }

    private void stop() {
        exhausted = true;
        endSnapshot();
        store.scans.remove(this);
    }

    /** From here on it shows later writes. */
    void endSnapshot() {
        overwritten = null;
        frozen = null;
    }

    boolean isFrozen() {
        return frozen != null;
    }

    void freeze(FrozenRows rows) {
        if (frozen == null) {
            frozen = rows;
        }
    }

    /** Whether it needs the row as it was, if that is written now. */
    boolean needsRowAt(Entry address) {
        return frozen == null && matches(address) && compare(address, Objects.requireNonNull(last)) > 0;
    }

    void beforeWrite(Entry entry) {
        if (needsRowAt(entry)) {
            if (overwritten == null) {
                overwritten = new TreeSet<>(this::compare);
            }
            overwritten.add(entry.copy());
        }
    }

    /** Returns whether there may be more. */
    boolean readPage() {
        if (reader != Reader.OWNER) {
            frozen = store.overflow.rowsFor(reader);
        }
        earlierRows += page.size();
        page.clear();
        nextRow = 0;
        pageEnd = null;
        List<Segment> segments = store.segments.oldestFirst();
        long resumeTime = last != null ? last.time : query.forward() ? fromTime : query.toTime();
        int index = store.segments.indexFrom(resumeTime);
        if (!query.forward() && (index == segments.size() || segments.get(index).firstTime > resumeTime)) {
            index--;
        }
        for (; index >= 0 && index < segments.size() && pageEnd == null; index += query.forward() ? 1 : -1) {
            Segment segment = segments.get(index);
            if (Math.max(segment.firstTime, fromTime) > Math.min(segment.lastTime, query.toTime())) {
                break;
            }
            read(
                    segment,
                    last != null && segment.firstTime <= last.time && last.time <= segment.lastTime ? last : null);
        }
        exhausted = pageEnd == null;
        if (pageEnd != null) {
            last = new Entry(layout, pageEnd.key, pageEnd.time, pageEnd.minor);
            pageEnd = null;
            pageRows = Math.min(pageRows * 4, MAX_PAGE_ROWS);
        }
        return !exhausted;
    }

    private void read(Segment segment, @Nullable Entry after) {
        int first = page.size();
        long earlierBytes = 0;
        for (int i = 0; i < first; i++) {
            earlierBytes += page.get(i).payloadBytes();
        }
        if (overwritten != null) {
            beginSource(pageRows - first, earlierBytes);
            readOverwritten(overwritten, segment);
        }
        int fromOverwritten = page.size();
        boolean sharesPage = !segment.complete && query.order() != Order.RUN;
        beginSource(sharesPage ? Math.min(pageRows - first, memoryRows) : pageRows - first, earlierBytes);
        Shadows shadows = new Shadows(segment, this::compareInSegment);
        boolean inMemory = frozen == null
                && (query.order() == Order.RUN ? readRun(segment, after) : readSorted(segment, after, shadows));
        merge(first, fromOverwritten);
        if (!inMemory) {
            int fromMemory = page.size();
            beginSource(pageRows - first, earlierBytes);
            readDisk(segment, after, shadows);
            int diskRows = page.size() - fromMemory;
            merge(first, fromMemory);
            int usedRows = Math.max(0, page.size() - first - diskRows);
            memoryRows = MIN_MEMORY_ROWS + usedRows + usedRows / 4;
        }
    }

    private void beginSource(int rows, long earlierBytes) {
        limit = page.size() + rows;
        pageBytes = earlierBytes;
        skipped = 0;
    }

    /** Puts the segment's rows in order after a source has added its own, and drops those that are not for this page. */
    private void merge(int firstOfSegment, int firstOfSource) {
        if (firstOfSegment == firstOfSource) {
            return;
        }
        if (page.size() > firstOfSource) {
            page.subList(firstOfSegment, page.size()).sort(this::compareInSegment);
        }
        int size = Math.min(page.size(), pageRows);
        while (pageEnd != null && size > firstOfSegment && compareInSegment(page.get(size - 1), pageEnd) > 0) {
            size--;
        }
        page.subList(size, page.size()).clear();
        if (size == pageRows) {
            pageEnd = page.get(size - 1);
        }
    }

    private boolean readRun(Segment segment, @Nullable Entry after) {
        byte[] key = Objects.requireNonNull(query.keys().from());
        int hash = store.hash(key);
        boolean inMemory = segment.covers(key, hash, fromTime)
                || (reader == Reader.OWNER
                        && last == null
                        && store.residency().loadRun(segment, key, hash, fromTime, query.toTime()));
        walk(segment.keys.run(key, hash), after);
        return inMemory;
    }

    /** Returns false once the page is full. */
    private boolean walk(@Nullable Entry node, @Nullable Entry after) {
        if (node == null) {
            return true;
        }
        boolean forward = query.forward();
        boolean pastStart = (forward ? node.time >= fromTime : node.time <= query.toTime())
                && (after == null || compare(node, after) > 0);
        boolean beforeEnd = (forward ? node.time <= query.toTime() : node.time >= fromTime)
                && (pageEnd == null || compare(node, pageEnd) <= 0);
        return (!pastStart || walk(forward ? node.earlier : node.later, after))
                && (!(pastStart && beforeEnd) || offer(node))
                && (!beforeEnd || walk(forward ? node.later : node.earlier, after));
    }

    private boolean readSorted(Segment segment, @Nullable Entry after, Shadows shadows) {
        Entry start = after != null ? after : query.forward() ? low(segment) : high(segment);
        Entry end = pageEnd != null ? pageEnd : query.forward() ? high(segment) : low(segment);
        if (!segment.complete && (reader.confirmedOnly() || !segment.hasAbsentRows())) {
            shadows.expectAll();
        }
        Predicate<Entry> visitor = entry -> (end == null || compareInSegment(entry, end) <= 0)
                && (matches(entry) ? offer(shadows.meet(entry)) : (skip(entry) && !beginsSeek(entry)));
        SortedIndex<Entry> entries = segment.sorted(order, reader.confirmedOnly());
        entries.scan(start, after == null, query.forward(), visitor);
        while (seekTo != null) {
            Entry next = seekTo;
            seekTo = null;
            entries.scan(next, true, query.forward(), visitor);
        }
        return segment.complete;
    }

    /** A step is cheaper than a seek where each time has one row, so it takes a second entry of the same time. */
    private boolean beginsSeek(Entry unwanted) {
        seekTo = unwanted.time == lastUnwantedTime ? query.pastOtherKeys(unwanted) : null;
        lastUnwantedTime = unwanted.time;
        return seekTo != null;
    }

    private void readDisk(Segment segment, @Nullable Entry after, Shadows shadows) {
        Entry first = query.forward() ? after : pageEnd;
        Entry end = query.forward() ? pageEnd : after;
        Entry from = first != null ? first : low(segment);
        Entry to = end != null ? end : high(segment);
        boolean byTime = query.order() == Order.TIME;
        int fromMemory = page.size();
        Predicate<Entry> visitor = row -> !matches(row)
                || (after != null && compare(row, after) <= 0)
                || (offer(row) && (!fillsPage(row, fromMemory) || endPageAt(row)));
        if (frozen != null) {
            frozen.scan(segment, byTime, from, to, query.forward(), visitor);
        } else {
            store.residency().scanMissing(segment, byTime, from, to, query.forward(), shadows::isMissing, visitor);
        }
    }

    /** Whether the disk's rows up to this one fill the page, together with those from memory that come before it. */
    private boolean fillsPage(Entry row, int fromMemory) {
        int wantedFromMemory = pageRows - (page.size() - fromMemory);
        return wantedFromMemory > 0
                && wantedFromMemory <= fromMemory
                && compare(page.get(wantedFromMemory - 1), row) < 0;
    }

    private void readOverwritten(NavigableSet<Entry> rows, Segment segment) {
        rows.headSet(Objects.requireNonNull(last), true).clear();
        for (Entry row : rows) {
            boolean beyond = query.forward() ? row.time > segment.lastTime : row.time < segment.firstTime;
            boolean within = row.time >= segment.firstTime && row.time <= segment.lastTime;
            if (beyond || (within && !(row.value == null ? skip(row) : take(row)))) {
                return;
            }
        }
    }

    /** This and the next three return whether the source is to go on. */
    private boolean offer(Entry entry) {
        Entry row = entry.image(reader.confirmedOnly());
        if (row == null
                || (layout.kind == StoreKind.SESSION && row.startMs() > query.latestStartMs())
                || (overwritten != null && overwritten.contains(row))) {
            return skip(entry);
        }
        return take(row.indexed ? row.copy() : row);
    }

    private boolean take(Entry row) {
        page.add(row);
        pageBytes += row.payloadBytes();
        return (page.size() < limit && pageBytes < MAX_PAGE_BYTES) || endPageAt(row);
    }

    private boolean skip(Entry entry) {
        return ++skipped < MAX_SKIPPED || endPageAt(entry);
    }

    private boolean endPageAt(Entry address) {
        pageEnd = address;
        return false;
    }

    private boolean matches(Entry entry) {
        return entry.time >= fromTime
                && entry.time <= query.toTime()
                && (layout.kind != StoreKind.SESSION || entry.startMs() <= query.latestStartMs())
                && query.keys().contain(entry.key);
    }

    private Entry low(Segment segment) {
        byte[] key = Objects.requireNonNullElse(query.keys().from(), RowLayout.NO_BYTES);
        long time = Math.max(fromTime, segment.firstTime);
        return switch (query.order()) {
            case RUN -> new Entry(layout, key, time, 0);
            case KEY -> new Entry(layout, key, 0, 0);
            case TIME -> new Entry(layout, RowLayout.NO_BYTES, time, 0);
        };
    }

    private @Nullable Entry high(Segment segment) {
        byte[] key = query.keys().to();
        long time = Math.min(query.toTime(), segment.lastTime);
        return switch (query.order()) {
            case RUN -> new Entry(layout, Objects.requireNonNull(key), time, -1);
            case KEY -> key == null ? null : layout.highestAddress(query.keys().from(), key, time);
            case TIME -> time == segment.lastTime ? null : new Entry(layout, RowLayout.NO_BYTES, time + 1, 0);
        };
    }

    /** The order in which this scan returns rows. */
    private int compare(Entry a, Entry b) {
        if (query.order() == Order.KEY && a.time != b.time) {
            int bySegment = Long.compare(layout.segmentOf(a.time), layout.segmentOf(b.time));
            if (bySegment != 0) {
                return query.forward() ? bySegment : -bySegment;
            }
        }
        return compareInSegment(a, b);
    }

    private int compareInSegment(Entry a, Entry b) {
        return query.forward() ? order.compare(a, b) : order.compare(b, a);
    }
}
