package io.millrace.state.memory;

import io.millrace.state.NextKeys;
import io.millrace.state.StoreKind;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Draws rows into the processor's cache shortly before they are used. Finding one row is a chain of cache misses, each
 * of which waits for the one before. Following many chains a step at a time lets their misses overlap. It only reads, so
 * a wrong guess costs time and nothing else.
 */
final class Prefetch {
    /** How many rows {@link #write}, {@link #row} and {@link #sealed} prepare at once. */
    private static final int ROWS = 32;

    /** A smaller segment stays in the processor's cache by itself. */
    private static final int MIN_ROWS = 2_000;

    private static final int MAX_SEGMENTS = 3;
    private static final int MAX_DEPTH = 6;
    /** How many batches are left out after one whose keys were hardly in the store. */
    private static final int REST_BATCHES = 32;

    /** Takes what was read, so that the compiler keeps the reads. Its value means nothing, so threads may race for it. */
    @SuppressWarnings("unused")
    private static int residue;

    private final WriteBackStore store;
    private final int[] hashes = new int[NextKeys.MAX];
    private int rest;

    Prefetch(WriteBackStore store) {
        this.store = store;
    }

    /** For a loop from the first write on: returns the one at this position, and now and then prepares the next. */
    static PendingWrite write(List<PendingWrite> writes, int index) {
        if (index % ROWS == 0) {
            int read = 0;
            for (int i = index, end = Math.min(writes.size(), index + ROWS); i < end; i++) {
                PendingWrite write = writes.get(i);
                read += write.entry.touch() + write.partition;
            }
            keep(read);
        }
        return writes.get(index);
    }

    /** As {@link #write}, for rows. */
    static Entry row(List<Entry> rows, int index) {
        if (index % ROWS == 0) {
            int read = 0;
            for (int i = index, end = Math.min(rows.size(), index + ROWS); i < end; i++) {
                read += rows.get(i).touch();
            }
            keep(read);
        }
        return rows.get(index);
    }

    /** The same for rows of any kind, given what reads from each of a row's parts. */
    static <T> T next(List<T> rows, int index, ToIntFunction<T> touch) {
        if (index % ROWS == 0) {
            int read = 0;
            for (int i = index, end = Math.min(rows.size(), index + ROWS); i < end; i++) {
                read += touch.applyAsInt(rows.get(i));
            }
            keep(read);
        }
        return rows.get(index);
    }

    /** For a loop over sealed rows: now and then prepares the next ones, which another core may have written. */
    static void sealed(SealedRows rows, int index) {
        if (index % ROWS == 0) {
            int read = 0;
            for (int i = index, end = Math.min(rows.size(), index + ROWS); i < end; i++) {
                read += rows.touch(i);
            }
            keep(read);
        }
    }

    // Seldom written, so that threads do not fight over its cache line.
    private static void keep(int read) {
        if (read == Integer.MIN_VALUE) {
            residue = read;
        }
    }

    /** Prepares for looking these keys up near this time. Needs the task's lock. */
    void keys(NextKeys keys, long timestampMs) {
        if (rest > 0) {
            rest--;
            return;
        }
        int count = keys.count();
        StoreKind kind = store.layout.kind;
        long time = kind == StoreKind.KEY_VALUE ? 0 : kind == StoreKind.VERSIONED ? RowLayout.LATEST : timestampMs;
        long oldest = kind == StoreKind.VERSIONED ? time : store.layout.oldestTime(store.progress.current.clock);
        List<Segment> segments = store.segments.oldestFirst();
        int last = Math.min(store.segments.indexFrom(time), segments.size() - 1);
        int found = -1;
        for (int index = last; index >= 0 && index > last - MAX_SEGMENTS; index--) {
            Segment segment = segments.get(index);
            if (segment.lastTime >= oldest && segment.rows >= MIN_ROWS) {
                if (found < 0) {
                    found = 0;
                    for (int i = 0; i < count; i++) {
                        hashes[i] = KeyIndex.hash(keys.get(i));
                    }
                }
                found += follow(segment.keys, count, time);
            }
        }
        if (found >= 0 && found < count / 8) {
            rest = REST_BATCHES;
        }
    }

    /** Walks each key's run towards the time, and returns how many keys have one. */
    private int follow(KeyIndex index, int count, long time) {
        int read = 0;
        for (int i = 0; i < count; i++) {
            read += index.touch(hashes[i]);
        }
        @Nullable Entry[] path = new Entry[count];
        int runs = 0;
        for (int i = 0; i < count; i++) {
            Entry root = index.guess(hashes[i]);
            path[runs] = root;
            runs += root == null ? 0 : 1;
        }
        for (int depth = 0, left = runs; depth < MAX_DEPTH && left > 0; depth++) {
            for (int i = 0; i < left; i++) {
                read += Objects.requireNonNull(path[i]).hash;
            }
            int deeper = 0;
            for (int i = 0; i < left; i++) {
                Entry node = Objects.requireNonNull(path[i]);
                read += node.touch() + (node.pending == null ? 0 : node.pending.slot + node.pending.partition);
                Entry next = node.time <= time ? node.later : node.earlier;
                path[deeper] = next;
                deeper += next == null ? 0 : 1;
            }
            left = deeper;
        }
        keep(read);
        return runs;
    }
}
