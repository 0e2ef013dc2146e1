package io.millrace.time;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keys in the order in which they are due, for an owner that cannot scan its rows by {@link DueTimes}. It keeps as many
 * of the first as fit its bound, and has the owner read the others when those are used up.
 *
 * <p>New keys lie unsorted until one of them is next. They then become a sorted run, and the runs are merged as they are
 * taken. So the many windows that close at one time are sorted once, and no key costs more than in a tree.
 */
public final class DueQueue {
    /** About what a key takes beside its bytes. */
    private static final int OVERHEAD_BYTES = 64;

    private static final int MIN_KEYS = 64;

    private final LongSupplier maxBytes;
    private final Consumer<DueKey> reader;

    /** The first key of each run. */
    private final PriorityQueue<DueKey> runs = new PriorityQueue<>();

    private final List<DueKey> unsorted = new ArrayList<>();
    private long unsortedMs = Long.MAX_VALUE;
    private int size;
    private long bytes;

    /** All earlier keys are kept, and no others. Null if all are. */
    private @Nullable DueKey firstLeftOut;

    /** @param reader adds the keys from the given one on, or some of them and then {@linkplain #leaveOutFrom the rest} */
    public DueQueue(LongSupplier maxBytes, Consumer<DueKey> reader) {
        this.maxBytes = maxBytes;
        this.reader = reader;
    }

    /** For an owner that bounds it itself. */
    public DueQueue() {
        this(() -> Long.MAX_VALUE, from -> {});
    }

    public void add(long timeMs, byte[] key) {
        keep(new DueKey(timeMs, key));
        while (size > MIN_KEYS && bytes > maxBytes.getAsLong()) {
            // An eighth at once, since it takes a pass over all to find the last.
            List<DueKey> all = drain();
            firstLeftOut = all.get(all.size() - all.size() / 8);
            all.forEach(this::keep);
        }
    }

    /** Forgets this key and all later ones, until they are read again. */
    public void leaveOutFrom(DueKey first) {
        if (keeps(first)) {
            firstLeftOut = first;
            drain().forEach(this::keep);
        }
    }

    private boolean keeps(DueKey due) {
        return firstLeftOut == null || due.compareTo(firstLeftOut) < 0;
    }

    private void keep(DueKey due) {
        if (keeps(due)) {
            unsorted.add(due);
            unsortedMs = Math.min(unsortedMs, due.timeMs);
            size++;
            bytes += OVERHEAD_BYTES + due.key.length;
        }
    }

    /** The largest value if there is no key. */
    public long firstMs() {
        DueKey from = firstLeftOut;
        if (size == 0 && from != null) {
            firstLeftOut = null;
            reader.accept(from);
        }
        return runs.isEmpty() ? unsortedMs : Math.min(unsortedMs, runs.element().timeMs);
    }

    /** Takes the first key. There must be one. */
    public DueKey remove() {
        if (firstMs() == unsortedMs && !unsorted.isEmpty()) {
            unsorted.sort(null);
            for (int i = 1; i < unsorted.size(); i++) {
                unsorted.get(i - 1).next = unsorted.get(i);
            }
            runs.add(unsorted.get(0));
            unsorted.clear();
            unsortedMs = Long.MAX_VALUE;
        }
        DueKey first = runs.remove();
        if (first.next != null) {
            runs.add(first.next);
            first.next = null;
        }
        size--;
        bytes -= OVERHEAD_BYTES + first.key.length;
        return first;
    }

    /** Takes all that it keeps, in order. */
    public List<DueKey> drain() {
        List<DueKey> all = new ArrayList<>(size);
        while (size > 0) {
            all.add(remove());
        }
        return all;
    }
}
