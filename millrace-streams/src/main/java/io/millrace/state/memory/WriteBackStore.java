package io.millrace.state.memory;

import io.millrace.state.EmitListener;
import io.millrace.state.InputCursor;
import io.millrace.state.LogPosition;
import io.millrace.state.NextKeys;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.time.EventClock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * The write-back layer under every kind of store.
 *
 * <p>The life of an entry:
 *
 * <ol>
 *   <li><b>Changed.</b> The first write after a commit gives it a {@link PendingWrite}, which remembers the confirmed row.
 *       Later writes replace the value in place. The change is held until it is emitted, and unsealed until it is
 *       handed to the changelog. It pins the entry in memory.
 *   <li><b>Unwritten.</b> A confirmed commit discards the change. The changelog has the row, and RocksDB does not.
 *   <li><b>Clean.</b> Now and then the confirmed rows are written in one batch with their position. Since changes
 *       remember those rows, that can happen at any moment and on any thread.
 *   <li><b>Evicted.</b> Under pressure a clean entry is dropped, and its segment is no longer complete. A read brings
 *       it back as clean.
 * </ol>
 *
 * A deleted row keeps an entry without a value only while it has a change or hides a row on disk. Expired rows are
 * hidden at once, but their segment is dropped only by a commit, so that no unconfirmed clock destroys anything.
 *
 * <p>The task's lock guards all of this. Methods named {@code ...Locked} need the caller to hold it.
 */
final class WriteBackStore {
    /** Counted per changelog record beside its key and value, as replaying a record has a cost of its own. */
    private static final int RECORD_OVERHEAD_BYTES = 64;

    final StoreSpec spec;
    final RowLayout layout;
    final Object lock;
    final InputCursor input;
    final Segments segments;
    final @Nullable StoreLog log;
    final StoreProgress current = new StoreProgress();
    final StoreProgress confirmed = new StoreProgress();

    /** Concerns the owner alone. */
    boolean hidesHeldUpdates;

    private final TieredTaskState task;
    private final TaskMemory memory;
    final Sealer sealer;
    final Prefetch prefetch = new Prefetch(this);
    private final @Nullable Spill spill;
    private final List<Scan> snapshots = new ArrayList<>();
    private List<PendingWrite> changes = new ArrayList<>();
    private @Nullable HeldUpdates held;
    private Runnable onExpiredWrite = () -> {};
    private boolean pinsHeldUpdates;
    private long writes;
    /** How many keys were looked up since the last were announced. */
    private int lookups;

    /** The id of the thread that wrote last. An application may lend the owner's view to others, as wrapped stores do. */
    private long writer = -1;

    private volatile boolean open = true;

    // What the last operation found, for a put that follows a get.
    private byte @Nullable [] recentKey;
    private int recentHash;
    private @Nullable Entry recent;

    /** The directory is null if the rows stay on the heap. */
    WriteBackStore(TieredTaskState task, StoreSpec spec, @Nullable StoreLog log, @Nullable Path directory) {
        this.task = task;
        this.spec = spec;
        this.log = log;
        this.layout = new RowLayout(spec);
        this.sealer = new Sealer(layout, log != null && log.written());
        this.memory = task.memory;
        this.lock = memory;
        this.input = task.input;
        this.segments = new Segments(layout, directory == null ? null : memory);
        this.spill = directory == null
                ? null
                : new Spill(
                        segments,
                        new DiskRows(directory, spec, layout, log, task.backend.settings),
                        memory,
                        task.backend.writers);
    }

    void loadLocked() {
        if (spill != null) {
            confirmed.catchUpWith(spill.open());
            current.catchUpWith(confirmed);
        }
    }

    /** See {@link TaskState#expect}. A store that the last keys hardly reached ignores these. */
    void expectLocked(NextKeys keys, long timestampMs) {
        if (open && lookups >= keys.count() / 4) {
            prefetch.keys(keys, timestampMs);
            Segment sole = layout.kind == StoreKind.KEY_VALUE ? segments.at(0) : null;
            if (sole != null && !sole.complete) {
                spill().readAhead(sole, keys);
            }
        }
        lookups = 0;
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
        Segment segment = time < oldestVisibleTime(reader) ? null : segments.at(time);
        if (segment == null) {
            return null;
        }
        Entry entry = find(segment, key, time, minor);
        if (entry == null && !segment.complete) {
            entry = spill().read(segment, key, time, minor);
            if (reader == Reader.OWNER) {
                adopt(segment, entry);
            }
        }
        if (reader == Reader.OWNER
                && hidesHeldUpdates
                && entry != null
                && entry.change != null
                && entry.change.isHeld()) {
            return entry.change.emitted;
        }
        if (reader == Reader.OWNER && pinsHeldUpdates && held != null && entry != null && entry.change != null) {
            held.pin(entry.change);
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
            scan = new Scan(this, query, reader, withExpired ? oldestTime(reader) : oldestVisibleTime(reader));
            if (scan.readPage() && reader == Reader.OWNER) {
                snapshots.add(scan);
            }
        }
        afterRead(reader);
        return scan;
    }

    void forget(Scan scan) {
        snapshots.remove(scan);
    }

    /** Writes a window or session, unless its time has expired. It is logged and emitted either way. */
    void putTimed(byte[] key, long time, long minor, byte @Nullable [] value, long timestampMs, Header[] headers) {
        beforeWrite(key, time, minor);
        boolean expired;
        synchronized (lock) {
            requireOpen();
            observeLocked(time, value);
            expired = time < oldestTime(Reader.OWNER);
            if (expired || (value == null && spec.shape().keepsDuplicates())) {
                announceLocked(new Entry(layout, key, time, minor), value, timestampMs, headers);
            } else {
                putLocked(key, time, minor, value, timestampMs, headers, true);
            }
        }
        afterWrite(expired);
    }

    /** As in Kafka Streams, a null brings no row nearer to expiry among sessions on the heap or duplicates on disk. */
    void observeLocked(long time, byte @Nullable [] value) {
        StoreShape shape = spec.shape();
        if (value != null || !(shape.persistent() ? shape.keepsDuplicates() : shape.kind() == StoreKind.SESSION)) {
            current.clock.observe(time);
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
        requireOpen();
        Segment segment = segments.getOrCreate(time);
        Entry entry = find(segment, key, time, minor);
        if (entry == null) {
            boolean isNew = segment.complete || spec.shape().keepsDuplicates() || segment.covers(key, recentHash, time);
            entry = isNew ? new Entry(layout, key, time, minor) : spill().read(segment, key, time, minor);
            adopt(segment, entry);
        }
        for (int i = 0; i < snapshots.size(); i++) {
            snapshots.get(i).beforeWrite(entry);
        }
        write(segment, entry, value, timestampMs, headers, emits);
        return entry;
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
        PendingWrite change = entry.change != null ? entry.change : beginChange(segment, entry);
        // The log needs no deletion of a row that it never held.
        change.unsealed = value != null || entry.value == null || change.inLog;
        if (!change.unsealed && entry.time == current.clock.nowMs()) {
            sealer.noteUnloggedAtClock(change);
        }
        change.lastWrite = ++writes;
        writer = Thread.currentThread().getId();
        if (change.logHeaders != headers) {
            change.logHeaders = headers;
        }
        segments.set(segment, entry, value, timestampMs, headers);
        current.reflect(input);
        if (change.leavesNoTrace()) {
            cancel(change);
            return;
        }
        change.payloadBytes = entry.payloadBytes();
        int bytes = PendingWrite.OVERHEAD_BYTES
                + Entry.OVERHEAD_BYTES
                + change.payloadBytes
                + (layout.keepsHeaders ? 0 : Entry.bytesOf(headers))
                + (change.confirmed == null ? 0 : Entry.length(change.confirmed.value))
                + (held != null && emits ? held.hold(change) : 0);
        if (spec.shape().keepsDuplicates()) {
            memory.countUnmergeable(bytes);
        }
        memory.countUncommitted(bytes - change.heapBytes);
        change.heapBytes = bytes;
    }

    private PendingWrite beginChange(@Nullable Segment segment, Entry entry) {
        PendingWrite change = new PendingWrite(entry, segment);
        change.slot = changes.size();
        changes.add(change);
        entry.change = change;
        if (segment != null) {
            segments.countClean(segment, -entry.heapBytes());
        }
        return change;
    }

    private void cancel(PendingWrite change) {
        PendingWrite moved = changes.remove(changes.size() - 1);
        if (moved != change) {
            moved.slot = change.slot;
            changes.set(moved.slot, moved);
        }
        if (held != null) {
            held.drop(change);
        }
        endChange(change);
    }

    private void endChange(PendingWrite change) {
        change.entry.change = null;
        memory.countUncommitted(-change.heapBytes);
        if (change.segment != null) {
            settle(change.segment, change.entry);
        }
    }

    /** Makes the entry's row its confirmed one. */
    private void settle(Segment segment, Entry entry) {
        segments.countClean(segment, entry.heapBytes());
        if (entry.value == null && !entry.onDisk) {
            if (entry.unwritten) {
                segment.cancelWrite(entry);
            }
            segments.remove(segment, entry);
        } else if (spill != null && !entry.unwritten) {
            entry.unwritten = true;
            segment.unwritten.add(entry);
        }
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
            Segment segment = segments.at(time);
            entry = segment == null ? null : find(segment, key, time, minor);
        }
        if (entry != null && entry.change != null && entry.change.pinned) {
            held.emit();
        }
    }

    /** Does what a write calls for but must not happen under the lock. */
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
        if (time < layout.oldestTime(current.clock)) {
            return null;
        }
        Segment segment = segments.getOrCreate(time);
        Entry entry = find(segment, key, time, minor);
        if (entry == null) {
            entry = new Entry(layout, key, time, minor);
            entry.onDisk = !segment.complete;
            adopt(segment, entry);
        } else if (entry.change != null) {
            throw new IllegalStateException(
                    "Store '%s' is being restored over uncommitted writes".formatted(spec.name()));
        }
        writer = -1;
        segments.countClean(segment, -entry.heapBytes());
        segments.set(segment, entry, value, timestampMs, headers);
        settle(segment, entry);
        return entry;
    }

    /** Notes a record of the log that a restart would have to replay. */
    void countInLog(int payloadBytes) {
        if (spill != null) {
            spill.countTail(RECORD_OVERHEAD_BYTES + payloadBytes);
        }
    }

    /** The changes that the changelog needs, in its order. */
    List<PendingWrite> sealLocked() {
        return sealer.seal(changes, current.clock.nowMs(), oldestTime(Reader.OWNER));
    }

    void confirmLocked(Map<TopicPartition, LogPosition> positions) {
        if (!changes.isEmpty()) {
            long loggedBytes = 0;
            long oldest = layout.oldestTime(current.clock);
            for (PendingWrite change : changes) {
                loggedBytes += RECORD_OVERHEAD_BYTES + change.payloadBytes;
                if (change.segment != null && change.segment.lastTime < oldest) {
                    // Its segment is about to be dropped.
                    memory.countUncommitted(-change.heapBytes);
                } else {
                    endChange(change);
                }
            }
            if (spill != null) {
                spill.countCommit(loggedBytes);
            }
            changes = new ArrayList<>();
        }
        positions.forEach((partition, position) -> {
            if (isRestoredFrom(partition)) {
                current.positions.put(partition.partition(), position);
            }
        });
        confirmed.catchUpWith(current);
        segments.dropBefore(oldestTime(Reader.SHARED_CONFIRMED));
        recent = null;
        if (!task.isStandalone()) {
            snapshots.clear();
        }
    }

    boolean isRestoredFrom(TopicPartition partition) {
        return log != null && log.covers(partition);
    }

    boolean hasChangesLocked() {
        return !changes.isEmpty();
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
            return progress(reader).position();
        }
    }

    long approximateSize() {
        synchronized (lock) {
            requireOpen();
            Segment segment = segments.at(0);
            return segment == null ? 0 : segment.complete ? segment.rows : spill().approximateSize(segment);
        }
    }

    StoreProgress progress(Reader reader) {
        return reader.confirmedOnly() ? confirmed : current;
    }

    boolean spills() {
        return spill != null;
    }

    Spill spill() {
        return Objects.requireNonNull(spill);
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
        changes = new ArrayList<>();
        recent = null;
        snapshots.clear();
        segments.clear();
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

    private long oldestVisibleTime(Reader reader) {
        return layout.oldestVisibleTime(expiryClock(reader));
    }

    private long oldestTime(Reader reader) {
        return layout.oldestTime(expiryClock(reader));
    }

    private EventClock expiryClock(Reader reader) {
        return layout.expiresAtCommit ? confirmed.clock : progress(reader).clock;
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
