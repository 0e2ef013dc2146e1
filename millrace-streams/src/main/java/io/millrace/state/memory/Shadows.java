package io.millrace.state.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells one page of a scan which rows on disk have an entry in memory, which then stands for them. A look-up by hash
 * misses the processor's cache for each row. So if the page has met all entries of its range, it walks those instead.
 */
final class Shadows {
    private final Segment segment;
    private final Comparator<Entry> order;

    /** Null unless the page meets all entries. Bounded by the rows that a page takes and the entries that it skips. */
    private @Nullable List<Entry> met;

    private int next;

    /** Entries are met, and addresses asked about, in this order. */
    Shadows(Segment segment, Comparator<Entry> order) {
        this.segment = segment;
        this.order = order;
    }

    /** Says that the page will {@link #meet} each entry that could stand for one of its rows. */
    void expectAll() {
        met = new ArrayList<>();
    }

    Entry meet(Entry entry) {
        if (met != null) {
            met.add(entry);
        }
        return entry;
    }

    /** May be true in error for an address that is not for this page. */
    boolean isMissing(Entry address) {
        if (met == null) {
            return segment.at(address) == null;
        }
        for (; next < met.size(); next++) {
            int sign = order.compare(met.get(next), address);
            if (sign >= 0) {
                return sign > 0;
            }
        }
        return true;
    }
}
