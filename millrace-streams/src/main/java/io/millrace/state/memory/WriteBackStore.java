package io.millrace.state.memory;

import io.millrace.state.EmitListener;
import io.millrace.state.InputCursor;
import io.millrace.state.NextKeys;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the rows of every kind of store, in memory. {@link StoreCommits} takes them through commits, and {@link Spill}
 * to disk and back.
 *
 * <p>The life of an entry:
 *
 * <ol>
 *   <li><b>Pending.</b> The first write after a seal gives it a {@link PendingWrite}, which remembers the confirmed row
 *       and pins the entry in memory. Later writes replace the value in place. A caching store holds the update back
 *       until it is emitted.
 *   <li><b>Sealed.</b> A seal copies the row for the changelog. A write before that commit is confirmed begins another
 *       pending write, as {@link PendingWrites} shows.
 *   <li><b>Unwritten.</b> A confirmed commit ends the sealed write. The changelog has the row, and RocksDB does not.
 *   <li><b>Clean.</b> Now and then the confirmed rows are written in one batch with their log position. Since pending
 *       writes remember those rows, that can happen at any moment and on any thread.
 *   <li><b>Evicted.</b> Under pressure a clean entry is dropped by {@link Eviction}, and its segment is no longer complete. A read brings
 *       it back as clean.
 * </ol>
 *
 * A step that writes more than the heap budget holds gets past the first two by an {@link Overflow}.
 *
 * <p>A deleted row keeps an entry without a value only while it has a pending write or hides a row on disk. Expired rows are
 * hidden at once, but their segment is dropped only by a commit, so that no unconfirmed clock destroys anything.
 *
 * <p>The task's lock guards all of this. Methods named {@code ...Locked} need the caller to hold it.
 */
final class WriteBackStore {
    final StoreSpec spec;
    final RowLayout layout;
    final Object lock;
    final InputCursor input;
    final Segments segments;
    final @Nullable StoreLog log;
    final ProgressStages progress;
    final StoreCommits commits;

    /** While set, the owner's {@link #get} finds each row as it was last emitted. */
    boolean hidesHeldUpdates;

    private final TieredTaskState task;
    private final TaskMemory memory;

    /** Null if the task writes no changelog for this store. */
    final @Nullable Sealer sealer;

    final Prefetch prefetch = new Prefetch(this);
    private final @Nullable Spill spill;
    final OpenScans scans = new OpenScans();
    final FirstPage firstPage = new FirstPage();
    final Overflow overflow;
    final PendingWrites pending;

    /** Whether any unsealed write may have its row as an object. */
    boolean hasLiveValues;

    private @Nullable HeldUpdates held;
    private Runnable onExpiredWrite = () -> {};
    private boolean pinsHeldUpdates;
    private long writes;

    /** How many keys were looked up since the last were announced. */
    private int lookups;

    /** How many of their rows were needed, and not just replaced. */
    private int reads;

    /** The id of the thread that wrote last. An application may lend the owner's view to others, as wrapped stores do. */
    private long writer = -1;

    private volatile boolean open = true;

    // What the last operation found, for a put that follows a get.
    private byte @Nullable [] recentKey;
    private int recentHash;
    private @Nullable Entry recent;

    /** The disk is null if the rows stay on the heap. */
    WriteBackStore(TieredTaskState task, StoreSpec spec, @Nullable StoreLog log, @Nullable DiskRows disk) {
        this.task = task;
        this.spec = spec;
        this.log = log;
        this.layout = disk == null ? new RowLayout(spec) : disk.layout;
        this.sealer = log != null && log.written() ? new Sealer(layout, task.changelog(log)) : null;
        this.memory = task.memory;
        this.lock = memory;
        this.input = task.input;
        this.segments = new Segments(layout, disk == null ? null : memory);
        this.pending = new PendingWrites(segments, memory);
        this.spill = disk == null ? null : new Spill(segments, disk, memory, task.backend.writers);
        this.progress = new ProgressStages(layout);
        this.overflow = new Overflow(spec.name(), spill, progress.confirmed);
        this.commits = new StoreCommits(task, this, spill);
    }

    /** See {@link TaskState#expect}. A store that looked up few of the previous keys ignores these. */
    void expectLocked(NextKeys keys, long timestampMs) {
        if (open && lookups >= keys.count() / 4) {
            prefetch.keys(keys, timestampMs);
            Segment sole = layout.kind == StoreKind.KEY_VALUE ? segments.at(0) : null;
            if (sole != null && !sole.complete && reads >= keys.count() / 4) {
                residency().readAhead(sole, keys);
            }
        }
        lookups = 0;
        reads = 0;
    }

    /** The writing thread gets the live entry, and others a copy. */
    @Nullable
    Entry get(byte[] key, long time, long minor, Reader reader) {
        Entry row;
        synchronized (lock) {
            row = handOutLocked(getLocked(key, time, minor, reader), reader);
        }
        afterRead(reader);
        return row;
    }

    @Nullable
    Entry getLocked(byte[] key, long time, long minor, Reader reader) {
        requireOpen();
        FrozenRows frozen = overflow.rowsFor(reader);
        Segment segment = time < progress.oldestVisibleTime(reader) ? null : segments.at(time);
        if (segment == null) {
            return null;
        }
        if (frozen != null) {
            return frozen.read(segment, new Entry(layout, key, time, minor));
        }
        reads++;
        Entry entry = find(segment, key, time, minor);
        if (entry == null && !segment.complete) {
            entry = residency().read(segment, key, time, minor);
            if (reader == Reader.OWNER) {
                adopt(segment, entry);
            }
        }
        if (reader == Reader.OWNER
                && hidesHeldUpdates
                && entry != null
                && entry.pending != null
                && entry.pending.isHeld()) {
            return entry.pending.lastEmitted();
        }
        if (reader == Reader.OWNER && pinsHeldUpdates && held != null && entry != null && entry.pending != null) {
            held.pin(entry.pending);
        }
        return entry == null ? null : entry.image(reader.confirmedOnly());
    }

    /** Makes a row of {@link #getLocked} safe to read outside the lock. */
    @Nullable
    Entry handOutLocked(@Nullable Entry row, Reader reader) {
        return row == null
                        || (reader == Reader.OWNER
                                && writer == Thread.currentThread().getId())
                ? row
                : row.copy();
    }

    RowIterator scan(Query query, Reader reader) {
        return scan(query, reader, false);
    }

    /** Also finds the expired rows that are kept for an aggregation. */
    RowIterator scanKept(Query query, Reader reader) {
        return scan(query, reader, true);
    }

    private RowIterator scan(Query query, Reader reader, boolean withExpired) {
        Scan scan;
        synchronized (lock) {
            requireOpen();
            scan = new Scan(
                    this,
                    query,
                    reader,
                    withExpired ? progress.oldestTime(reader) : progress.oldestVisibleTime(reader));
            if (scan.readPage() && reader == Reader.OWNER) {
                scans.add(scan);
            }
        }
        afterRead(reader);
        return scan;
    }

    /**
     * Writes a window or session, unless its time has expired, and returns whether it did.
     *
     * @param announces whether it is logged and emitted either way
     */
    boolean putTimed(
            byte[] key,
            long time,
            long minor,
            byte @Nullable [] value,
            long timestampMs,
            Header[] headers,
            boolean announces) {
        beforeWrite(key, time, minor);
        boolean expired;
        boolean held;
        synchronized (lock) {
            requireOpen();
            observeLocked(time, value);
            expired = time < progress.oldestTime(Reader.OWNER);
            held = time >= progress.oldestHeldTime(Reader.OWNER);
            if (!held && !announces) {
                return false;
            }
            if (!held || (value == null && spec.shape().keepsDuplicates())) {
                announceLocked(new Entry(layout, key, time, minor), value, timestampMs, headers);
            } else {
                putLocked(key, time, minor, value, timestampMs, headers, true);
            }
        }
        afterWrite(expired);
        return held;
    }

    /** Moves the clock. As in Kafka Streams, a deletion does not in an in-memory session store or a persistent store of duplicates. */
    void observeLocked(long time, byte @Nullable [] value) {
        StoreShape shape = spec.shape();
        if (value != null || !(shape.persistent() ? shape.keepsDuplicates() : shape.kind() == StoreKind.SESSION)) {
            observeLocked(time);
        }
    }

    void observeLocked(long time) {
        long beforeMs = progress.current.clock.nowMs();
        progress.current.clock.observe(time);
        if (progress.current.clock.nowMs() < beforeMs) {
            commits.takeBack(progress.current.clock.nowMs());
        }
    }

    /** Follow it with {@link #afterWrite}, outside the lock. */
    Entry putLocked(
            byte[] key,
            long time,
            long minor,
            byte @Nullable [] value,
            long timestampMs,
            Header[] headers,
            boolean emits) {
        return putLocked(key, time, minor, value, timestampMs, headers, emits, /* mayDeleteNothing= */ value == null);
    }

    /** @param mayDeleteNothing false also for the deletion of a row that is known to be there, which need not be read */
    Entry putLocked(
            byte[] key,
            long time,
            long minor,
            byte @Nullable [] value,
            long timestampMs,
            Header[] headers,
            boolean emits,
            boolean mayDeleteNothing) {
        requireOpen();
        Segment segment = segments.getOrCreate(time);
        Entry entry = entryToWrite(segment, key, time, minor, mayDeleteNothing);
        write(segment, entry, value, timestampMs, headers, emits);
        return entry;
    }

    /** Reads the row from the disk only if someone needs it before the write is confirmed. */
    private Entry entryToWrite(Segment segment, byte[] key, long time, long minor, boolean mayDeleteNothing) {
        boolean isNeeded = held != null && held.needsReplacedRow(mayDeleteNothing);
        reads += isNeeded ? 1 : 0;
        Entry entry = find(segment, key, time, minor);
        if (entry == null) {
            entry = adoptToWrite(segment, new Entry(layout, key, time, minor), isNeeded);
        } else if (mayDeleteNothing && entry.pending != null && !entry.pending.sealed && entry.pending.isBlind()) {
            // A row that comes and goes between two commits should leave no trace.
            entry.pending.learn(residency().read(segment, key, time, minor));
        }
        scans.beforeWrite(entry);
        return entry;
    }

    private Entry adoptToWrite(Segment segment, Entry address, boolean isNeeded) {
        boolean isNew = segment.complete
                || spec.shape().keepsDuplicates()
                || segment.covers(address.key, recentHash, address.time);
        DiskRows disk = isNew ? null : residency().thatMayHave(address.key, address.time);
        if (disk != null && (isNeeded || scans.needRowAt(address))) {
            Entry row = residency().read(segment, address.key, address.time, address.minor);
            adopt(segment, row);
            return row;
        }
        adopt(segment, address);
        if (disk != null) {
            address.onDisk = true;
            pending.of(segment, address).leaveUnread(disk);
        }
        return address;
    }

    /** Logs and emits a write without storing it. */
    void announceLocked(Entry address, byte @Nullable [] value, long timestampMs, Header[] headers) {
        write(null, address, value, timestampMs, headers, true);
    }

    private void write(
            @Nullable Segment segment,
            Entry entry,
            byte @Nullable [] value,
            long timestampMs,
            Header[] headers,
            boolean emits) {
        PendingWrite write = pending.of(segment, entry);
        write.needsRecord = value != null
                || entry.value == null
                || write.before != null
                || write.isBlind()
                || task.logsEveryDeletion;
        write.lastWrite = ++writes;
        writer = Thread.currentThread().getId();
        if (write.logHeaders != headers) {
            write.logHeaders = headers;
        }
        write.live = null;
        setLocked(write, value, timestampMs, headers);
        progress.current.reflect(input);
        if (write.leavesNoTrace()) {
            if (held != null) {
                held.drop(write);
            }
            pending.cancel(write);
            return;
        }
        write.payloadBytes = entry.payloadBytes();
        int bytes = PendingWrite.OVERHEAD_BYTES
                + Entry.OVERHEAD_BYTES
                + write.payloadBytes
                + (layout.keepsHeaders ? 0 : Entry.bytesOf(headers))
                + (write.before == null ? 0 : Entry.length(write.before.value))
                + (held != null && emits ? held.hold(write) : 0);
        if (spec.shape().keepsDuplicates() || (write.heapBytes == 0 && segment != null && segment.takeMiss())) {
            memory.countUnmergeable(bytes);
        }
        countLocked(write, bytes - write.heapBytes);
    }

    private void setLocked(PendingWrite write, byte @Nullable [] value, long timestampMs, Header[] headers) {
        Entry entry = write.entry;
        if (spill == null && write.segment != null) {
            long rowBytes = (long) Entry.OVERHEAD_BYTES + entry.key.length;
            task.unspillableBytes += (value == null ? 0 : rowBytes + value.length)
                    - (entry.value == null ? 0 : rowBytes + Entry.length(entry.value));
        }
        segments.set(write.segment, entry, value, timestampMs, headers);
        if (sealer != null) {
            task.unsealedLogBytes += sealer.note(write, progress.current.clock.nowMs());
        }
    }

    void countLocked(PendingWrite write, int moreHeapBytes) {
        memory.countUncommitted(moreHeapBytes);
        write.heapBytes += moreHeapBytes;
    }

    /** Gives a {@link LiveValue}'s row its true bytes, which is no further write. */
    void replaceStandInLocked(PendingWrite write, byte[] value) {
        int grownBytes = value.length - Entry.length(write.entry.value);
        setLocked(write, value, write.entry.timestampMs, write.entry.headers);
        write.payloadBytes += grownBytes;
        countLocked(write, grownBytes);
    }

    boolean hasExpiredLocked(long time) {
        requireOpen();
        return time < progress.oldestTime(Reader.OWNER);
    }

    /** The entry in memory, whose bytes may be a stand-in. */
    @Nullable
    Entry findLocked(byte[] key, long time, long minor) {
        Segment segment = segments.at(time);
        return segment == null ? null : find(segment, key, time, minor);
    }

    void pinHeldUpdates(boolean pinned) {
        pinsHeldUpdates = pinned;
    }

    /** Emits the cache if the write would replace a pinned update. All of it goes, so that updates stay in order. */
    void beforeWrite(byte[] key, long time, long minor) {
        if (held == null || !held.hasPins()) {
            return;
        }
        Entry entry;
        synchronized (lock) {
            entry = findLocked(key, time, minor);
        }
        if (entry != null && entry.pending != null && entry.pending.pinned) {
            held.emit();
        }
    }

    /** The part of a write that runs user code or frees memory, and so must not hold the lock. */
    void afterWrite(boolean expired) {
        if (expired) {
            onExpiredWrite.run();
        }
        if (held != null) {
            held.emitIfFull();
        }
        task.afterWrite();
    }

    void afterRead(Reader reader) {
        if (reader == Reader.OWNER) {
            memory.keepWithinBudget();
        }
    }

    /** Applies a row of the log as confirmed, without reading the disk. Returns the entry, unless it has expired. */
    @Nullable
    Entry restoreLocked(
            byte[] key, long time, long minor, byte @Nullable [] value, long timestampMs, Header[] headers) {
        if (time < layout.oldestTime(progress.current.clock)) {
            return null;
        }
        Segment segment = segments.getOrCreate(time);
        Entry entry = find(segment, key, time, minor);
        if (entry == null) {
            entry = new Entry(layout, key, time, minor);
            entry.onDisk = !segment.complete;
            adopt(segment, entry);
        } else if (entry.pending != null) {
            throw new IllegalStateException(
                    "Store '%s' is being restored over uncommitted writes".formatted(spec.name()));
        }
        writer = -1;
        segments.countClean(segment, -entry.heapBytes());
        segments.set(segment, entry, value, timestampMs, headers);
        segments.settle(segment, entry);
        return entry;
    }

    /** Notes a record of the log that a restart would have to replay. */
    void countInLog(int payloadBytes) {
        if (spill != null) {
            spill.tail.count(Tail.replayBytes(payloadBytes));
        }
    }

    boolean isRestoredFrom(TopicPartition partition) {
        return log != null && log.covers(partition);
    }

    boolean emitTo(EmitListener listener) {
        if (!spec.caching()
                || spec.shape().keepsDuplicates()
                || layout.kind == StoreKind.VERSIONED
                || task.isStandalone()) {
            return false;
        }
        if (held != null) {
            held.emit();
            held.close();
        }
        held = new HeldUpdates(listener, input, task.backend);
        return true;
    }

    boolean holdsUpdates() {
        return held != null && !held.isEmpty();
    }

    /** Other threads may see a figure that is slightly out of date. */
    long heldBytes() {
        HeldUpdates updates = held;
        return updates == null || !open ? 0 : updates.bytes();
    }

    void emitHeld() {
        if (held != null) {
            held.emit();
        }
    }

    void onExpiredWrite(Runnable action) {
        onExpiredWrite = action;
    }

    Position position(Reader reader) {
        synchronized (lock) {
            return progress.of(reader).position();
        }
    }

    long approximateSize() {
        synchronized (lock) {
            requireOpen();
            Segment segment = segments.at(0);
            return segment == null ? 0 : segment.complete ? segment.rows : spill().approximateSize(segment);
        }
    }

    boolean spills() {
        return spill != null;
    }

    Spill spill() {
        return Objects.requireNonNull(spill);
    }

    Residency residency() {
        return spill().residency();
    }

    boolean isOpen() {
        return open;
    }

    void requireOpen() {
        if (!open) {
            throw new InvalidStateStoreException(
                    "Store '%s' is closed. Its task may have moved to another thread or instance: get the store again."
                            .formatted(spec.name()));
        }
    }

    void closeLocked() {
        open = false;
        if (held != null) {
            held.close();
        }
        pending.clear();
        recent = null;
        scans.clear();
        overflow.close();
        segments.clear();
    }

    void evictLocked(long wantedBytes) {
        spill().evict(wantedBytes);
        forgetRecent();
    }

    /** Follows the dropping of entries, one of which would otherwise still be found, and stay on the heap. */
    void forgetRecent() {
        recent = null;
    }

    int hash(byte[] key) {
        if (key != recentKey) {
            recentKey = key;
            lookups++;
            recentHash = KeyIndex.hash(key);
            recent = null;
        }
        return recentHash;
    }

    private @Nullable Entry find(Segment segment, byte[] key, long time, long minor) {
        int hash = hash(key);
        Entry entry = recent;
        if (entry == null || entry.time != time || entry.minor != minor || !entry.indexed) {
            entry = segment.keys.find(key, hash, time, minor);
            recent = entry;
        }
        if (entry != null) {
            entry.referenced = true;
        }
        return entry;
    }

    /** Adds the entry that {@link #find} has just missed. */
    private void adopt(Segment segment, Entry entry) {
        segments.add(segment, entry, recentHash);
        recent = entry;
    }
}
