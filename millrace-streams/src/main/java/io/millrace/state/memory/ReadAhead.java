package io.millrace.state.memory;

import io.millrace.state.NextKeys;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads the rows of expected keys from a key-value store's disk in one call, which costs less than a call for each. It
 * gives up for a while if they are not then used. Used under the task's lock.
 */
final class ReadAhead {
    /** One batch proves nothing, since eviction also makes rows look unused. */
    private static final int MAX_WASTED_BATCHES = 3;

    private static final int REST_BATCHES = 256;

    /** A batch has as many keys as would fill this, were all its rows as large as the largest of late. */
    private static final int BATCH_BYTES = 1 << 20;

    private final Segments segments;
    private final KeyFilter filter;
    private final List<Entry> loaded = new ArrayList<>();
    private int wasted;
    private int rest;
    private long largeRowBytes = BATCH_BYTES / 4;

    ReadAhead(Segments segments, KeyFilter filter) {
        this.segments = segments;
        this.filter = filter;
    }

    void load(DiskRows disk, Segment segment, NextKeys keys) {
        int used = 0;
        for (Entry entry : loaded) {
            used += entry.referenced ? 1 : 0;
        }
        if (!loaded.isEmpty()) {
            wasted = used * 4 < loaded.size() ? wasted + 1 : 0;
            rest = wasted >= MAX_WASTED_BATCHES ? REST_BATCHES : 0;
            loaded.clear();
        }
        if (rest > 0) {
            rest--;
            return;
        }
        long maxRows = BATCH_BYTES / Math.max(1, largeRowBytes);
        largeRowBytes -= largeRowBytes / 8;
        for (int i = 0; i < keys.count() && loaded.size() < maxRows; i++) {
            int hash = KeyIndex.hash(keys.get(i));
            if (segment.keys.run(keys.get(i), hash) == null && filter.mayContain(keys.get(i), 0)) {
                // The application may be handed the input's array, and change it.
                Entry entry = new Entry(segments.layout, keys.get(i).clone(), 0, 0);
                entry.hash = hash;
                loaded.add(entry);
            }
        }
        if (loaded.isEmpty()) {
            return;
        }
        disk.readAll(segment.id, loaded);
        for (Entry entry : loaded) {
            filter.learn(entry);
            largeRowBytes = Math.max(largeRowBytes, entry.payloadBytes());
            if (segment.keys.run(entry.key, entry.hash) == null) {
                segments.add(segment, entry, entry.hash);
            }
        }
    }

    /** Precedes an eviction, whose rows the last batch would otherwise keep on the heap. */
    void forget() {
        loaded.clear();
    }
}
