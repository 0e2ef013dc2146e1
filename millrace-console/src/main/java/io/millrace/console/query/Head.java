package io.millrace.console.query;

import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of all that it is offered, in any order: at most a limit, and beyond the first row at most
 * {@link #MAX_BYTES}. It leaves no gap, so whatever it lacks comes after its last row.
 */
final class Head {
    static final long MAX_BYTES = 2L << 20;

    private final long limit;
    private final Comparator<Place> order;
    private final TreeMap<Place, Stored> rows;
    private long bytes;
    /** Rows past this place may have been missed. Null while none has. */
    private @Nullable Place horizon;

    /** Rows in order, and whether others follow them. */
    record Rows(List<Stored> rows, boolean more) {}

    Head(long limit, Comparator<Place> order) {
        this.order = order;
        this.rows = new TreeMap<>(order);
        this.limit = limit;
    }

    void offer(Stored row) {
        if (horizon != null && order.compare(row.place(), horizon) > 0) {
            return;
        }
        rows.put(row.place(), row);
        bytes += row.size();
        while (rows.size() > limit || (bytes > MAX_BYTES && rows.size() > 1)) {
            dropLast();
            horizon = rows.lastKey();
        }
    }

    /** Merges the head of other partitions. */
    void add(Rows other) {
        other.rows().forEach(this::offer);
        if (other.more()) {
            Place last = other.rows().get(other.rows().size() - 1).place();
            if (horizon == null || order.compare(last, horizon) < 0) {
                horizon = last;
                while (order.compare(rows.lastKey(), last) > 0) {
                    dropLast();
                }
            }
        }
    }

    private void dropLast() {
        bytes -= rows.pollLastEntry().getValue().size();
    }

    /** Whether it has turned a row away, and takes none of this time or beyond. */
    boolean isClosedAt(long timeMs) {
        return horizon != null
                && timeMs != horizon.timeMs()
                && order.compare(new Place(timeMs, horizon.key(), 0, 0), horizon) > 0;
    }

    boolean isFull() {
        return horizon != null;
    }

    Rows rows() {
        return new Rows(List.copyOf(rows.values()), isFull());
    }
}
