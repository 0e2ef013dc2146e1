package io.millrace.time;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * What is to move time, in order. When there are too many, it drops some, evenly from the first to the last.
 * Time then moves in larger steps, and never too early.
 */
final class ThinningQueue<T> implements Iterable<T> {
    /** @param number counts the dropped ones too */
    private record Entry<T>(long number, T value) {}

    private final int max;
    private final Deque<Entry<T>> kept = new ArrayDeque<>();
    private long added;

    ThinningQueue(int max) {
        this.max = max;
    }

    void add(T value) {
        if (kept.size() >= max) {
            thin(added - kept.getFirst().number);
        }
        kept.add(new Entry<>(added++, value));
    }

    /** To drop every other one would thin the oldest again each time, until none is left of those that are next. */
    private void thin(long span) {
        // A power of two, so that the sections of one thinning lie within those of the next.
        long width = Long.highestOneBit(span * 4 / 3 / max) * 2;
        long lastSection = -1;
        for (int left = kept.size(); left > 0; left--) {
            Entry<T> entry = kept.remove();
            if (entry.number / width != lastSection) {
                lastSection = entry.number / width;
                kept.add(entry);
            }
        }
    }

    @Nullable
    T first() {
        return kept.isEmpty() ? null : kept.getFirst().value;
    }

    @Nullable
    T last() {
        return kept.isEmpty() ? null : kept.getLast().value;
    }

    T removeFirst() {
        return kept.removeFirst().value;
    }

    void replaceLast(T value) {
        kept.add(new Entry<>(kept.removeLast().number, value));
    }

    int size() {
        return kept.size();
    }

    void clear() {
        kept.clear();
    }

    @Override
    public Iterator<T> iterator() {
        return kept.stream().map(Entry::value).iterator();
    }
}
