package io.millrace.operator.timer;

import io.millrace.state.KeyValueRows;
import io.millrace.support.Durations;
import io.millrace.time.DueKey;
import io.millrace.time.DueQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Any number of keys in the order of their times: a priority queue in a store.
 *
 * <p>An entry is only a reminder to look at its key. The owner knows each key's true time, and sees to it that there is
 * an entry no later than that. So moving a time forward or removing a key writes nothing here, and an entry that comes
 * twice does no harm. The owner is asked only about the {@link ChangedKeys}.
 *
 * <p>Entries are written in sorted {@link Chunk}s, hundreds to a row, and the chunks that overlap are merged as they fall due.
 * The heap holds one chunk's worth of new entries, and the chunks that are open.
 */
final class Schedule {
    /** The time of a key that has none. */
    static final long NONE = -1;

    private static final int CHUNK_BYTES = 16 << 10;

    /** Open chunks are merged once they exceed both of these. */
    private static final int MAX_OPEN = 16;

    private static final int MAX_OPEN_BYTES = MAX_OPEN * CHUNK_BYTES;
    private static final int OPEN_OVERHEAD_BYTES = 160;

    /** Useless entries that are due within this time are left to fall due. */
    private static final long SOON_MS = Duration.ofHours(1).toMillis();

    private static final int SWEEP_ENTRIES = 4_096;
    private static final int SWEEP_CHUNKS = 32;

    private final Chunks chunks;
    private final ToLongFunction<DueKey> trueTimeMs;
    private final DueQueue unsaved = new DueQueue();
    private final PriorityQueue<Chunk> open = new PriorityQueue<>();
    private final ChangedKeys changed = new ChangedKeys();
    private int unsavedBytes;
    private long openBytes;
    private long firstMs;
    private int sweepCredit;
    private DueKey sweptTo = Chunks.id(0, 0);

    /** @param trueTimeMs may give {@link #NONE} also for an entry that another one has replaced */
    Schedule(KeyValueRows rows, byte lane, ToLongFunction<DueKey> trueTimeMs) {
        this.chunks = new Chunks(rows, lane);
        this.trueTimeMs = trueTimeMs;
        findFirst();
    }

    /** No key has an earlier time. The largest value if there is no entry. */
    long firstMs() {
        return firstMs;
    }

    private void findFirst() {
        firstMs = Math.min(chunks.firstMs(), Math.min(unsaved.firstMs(), openMs()));
    }

    private long openMs() {
        return open.isEmpty() ? Long.MAX_VALUE : open.element().nextMs();
    }

    /** For a key that has no entry yet, or only such as {@link #change} has been told of. */
    void add(long timeMs, byte[] key) {
        unsaved.add(timeMs, key);
        unsavedBytes += Chunk.entryBytes(key);
        firstMs = Math.min(firstMs, timeMs);
        if (unsavedBytes >= CHUNK_BYTES) {
            save();
        }
    }

    /** For a key that may have this entry already. */
    void addAgain(long timeMs, byte[] key) {
        add(timeMs, key);
        change(key, timeMs);
    }

    /** Says that the key's entries up to this time may no longer tell its true time. */
    void change(byte[] key, long upToMs) {
        changed.add(key, upToMs, firstMs);
    }

    /** For an owner that does not learn of every change. */
    void trustNoEntry() {
        changed.addAll(Long.MAX_VALUE);
    }

    private long trueTimeOf(DueKey entry) {
        return changed.mayBeOutOfDate(entry) ? trueTimeMs.applyAsLong(entry) : entry.timeMs;
    }

    /** Takes one step at {@link #firstMs}. Returns a key whose true time that is, or null if the step found none. */
    @Nullable
    DueKey poll() {
        DueKey entry = null;
        if (openMs() == firstMs) {
            entry = nextOfOpen();
        } else if (unsaved.firstMs() == firstMs) {
            entry = unsaved.remove();
            unsavedBytes -= Chunk.entryBytes(entry.key);
        } else {
            openFirst();
        }
        findFirst();
        long timeMs = entry == null ? NONE : trueTimeOf(entry);
        if (entry == null || timeMs == NONE) {
            return null;
        }
        if (timeMs > entry.timeMs) {
            addAgain(timeMs, entry.key);
            return null;
        }
        return entry;
    }

    private DueKey nextOfOpen() {
        Chunk chunk = open.remove();
        DueKey entry = chunk.next();
        if (chunk.hasNext()) {
            open.add(chunk);
        } else {
            openBytes -= OPEN_OVERHEAD_BYTES + chunk.size();
            chunks.delete(chunk);
        }
        return entry;
    }

    /** What changed in an earlier run is not known. */
    private Chunk opened(Chunk chunk) {
        if (chunks.isFromEarlierRun(chunk)) {
            changed.addAll(chunk.lastMs);
        }
        return chunk;
    }

    private void openFirst() {
        Chunk chunk = opened(chunks.openFirst());
        open.add(chunk);
        openBytes += OPEN_OVERHEAD_BYTES + chunk.size();
        if (open.size() > MAX_OPEN && openBytes > MAX_OPEN_BYTES) {
            // They come out as chunks that follow each other, of which only one needs to be open at a time.
            while (!open.isEmpty()) {
                DueKey entry = nextOfOpen();
                add(entry.timeMs, entry.key);
            }
        }
    }

    /**
     * Notes that an entry has become useless. For each of those it checks two that are far from due, so that no more
     * than about half of these are useless, however far ahead their times.
     */
    void abandonOne(long nowMs) {
        sweepCredit += 2;
        if (sweepCredit < SWEEP_ENTRIES) {
            return;
        }
        DueKey far = Chunks.id(Math.max(0, Durations.sum(SOON_MS, nowMs)), 0);
        List<DueKey> ids;
        do {
            ids = chunks.idsFrom(sweptTo.compareTo(far) > 0 ? sweptTo : far, SWEEP_CHUNKS);
            for (int i = 0; i < ids.size() && sweepCredit > 0; i++) {
                sweptTo = Chunks.after(ids.get(i));
                sweep(opened(chunks.open(ids.get(i))));
            }
        } while (sweepCredit > 0 && ids.size() == SWEEP_CHUNKS);
        if (sweepCredit > 0) {
            sweptTo = Chunks.id(0, 0);
            sweepCredit = 0;
        }
        findFirst();
    }

    private void sweep(Chunk chunk) {
        while (chunk.hasNext()) {
            sweepCredit--;
            DueKey entry = chunk.next();
            long timeMs = trueTimeOf(entry);
            // A key whose time is earlier has another entry for that.
            if (timeMs == entry.timeMs) {
                add(timeMs, entry.key);
            } else if (timeMs > entry.timeMs) {
                addAgain(timeMs, entry.key);
            }
        }
        chunks.delete(chunk);
    }

    /** Writes the new entries. Equal ones become one. */
    void save() {
        List<DueKey> sorted = new ArrayList<>();
        for (DueKey entry : unsaved.drain()) {
            if (sorted.isEmpty() || entry.compareTo(sorted.get(sorted.size() - 1)) != 0) {
                sorted.add(entry);
            }
        }
        if (!sorted.isEmpty()) {
            chunks.write(sorted);
        }
        unsavedBytes = 0;
    }
}
