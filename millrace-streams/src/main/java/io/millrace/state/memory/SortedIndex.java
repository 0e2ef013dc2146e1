package io.millrace.state.memory;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A set of entries in order, for scans. They lie in linked leaves of up to 64, so the tree above those is small enough for
 * the processor's cache.
 *
 * <p>An entry keeps its slot, and a leaf orders numbers that stand for the slots. So a write changes one reference, which
 * is what the collector pays for. In a key-value store each number begins with the first bytes in which the leaf's keys can
 * differ, so that a search reads few entries.
 */
final class SortedIndex {
    private static final int SLOTS = Long.SIZE;

    /** Neighbours with no more than this between them are joined, which bounds the heap that an entry takes. */
    private static final int JOINED_SIZE = SLOTS * 3 / 4;

    private static final long SLOT_MASK = 0xFF;

    private static final class Leaf {
        final @Nullable Entry[] slots = new Entry[SLOTS];

        /** In the order of the entries, the rank of each and, in the lowest byte, its slot. */
        final long[] places = new long[SLOTS];

        long usedSlots;
        int size;

        /** Its entries are from this address on, and below that of the next leaf. Null in the first. */
        final @Nullable Entry low;

        /** How many bytes all keys in that range begin with. */
        int sharedBytes;

        @Nullable
        Leaf previous;

        @Nullable
        Leaf next;

        Leaf(@Nullable Entry low) {
            this.low = low;
        }

        Entry at(int position) {
            return Objects.requireNonNull(slots[(int) (places[position] & SLOT_MASK)]);
        }

        void insert(int position, Entry entry, long rank) {
            int slot = Long.numberOfTrailingZeros(~usedSlots);
            usedSlots |= 1L << slot;
            slots[slot] = entry;
            System.arraycopy(places, position, places, position + 1, size++ - position);
            places[position] = rank | slot;
        }

        Entry delete(int position) {
            Entry entry = at(position);
            int slot = (int) (places[position] & SLOT_MASK);
            usedSlots &= ~(1L << slot);
            slots[slot] = null;
            System.arraycopy(places, position + 1, places, position, --size - position);
            return entry;
        }

        /** The ranks of both are then out of date. */
        void moveTail(int from, Leaf to) {
            while (size > from) {
                to.insert(to.size, delete(from), 0);
            }
        }
    }

    final Comparator<Entry> order;
    private final boolean byKeyBytes;
    private final Leaf first = new Leaf(null);

    /** All leaves but the first. */
    private final NavigableMap<Entry, Leaf> byLow;

    private Leaf recent = first;

    /** @param byKeyBytes whether the order is that of the keys' unsigned bytes alone */
    SortedIndex(Comparator<Entry> order, boolean byKeyBytes) {
        this.order = order;
        this.byKeyBytes = byKeyBytes;
        this.byLow = new TreeMap<>(order);
    }

    void add(Entry entry) {
        Leaf leaf = leafOf(entry);
        if (leaf.size == SLOTS) {
            split(leaf);
            leaf = leafOf(entry);
        }
        int found = search(leaf, entry);
        if (found < 0) {
            leaf.insert(~found, entry, rank(leaf, entry));
        }
    }

    void remove(Entry entry) {
        Leaf leaf = leafOf(entry);
        int found = search(leaf, entry);
        if (found < 0) {
            return;
        }
        leaf.delete(found);
        if (leaf.previous != null && areSparse(leaf.previous, leaf)) {
            join(leaf.previous, leaf);
        } else if (leaf.next != null && areSparse(leaf, leaf.next)) {
            join(leaf, leaf.next);
        }
    }

    /**
     * Visits entries until the visitor returns false. It must not add or remove any.
     *
     * @param start null to begin at either end
     */
    void scan(@Nullable Entry start, boolean inclusive, boolean forward, Predicate<Entry> visitor) {
        int step = forward ? 1 : -1;
        Leaf leaf = start != null ? leafOf(start) : forward ? first : orFirst(byLow.lastEntry());
        int position = forward ? 0 : leaf.size - 1;
        if (start != null) {
            int found = search(leaf, start);
            position = found >= 0 ? (inclusive ? found : found + step) : (forward ? ~found : ~found - 1);
        }
        while (true) {
            for (; position >= 0 && position < leaf.size; position += step) {
                if (!visitor.test(leaf.at(position))) {
                    return;
                }
            }
            leaf = forward ? leaf.next : leaf.previous;
            if (leaf == null) {
                return;
            }
            position = forward ? 0 : leaf.size - 1;
        }
    }

    private Leaf leafOf(Entry address) {
        Entry high = highOf(recent);
        if ((recent.low != null && order.compare(address, recent.low) < 0)
                || (high != null && order.compare(address, high) >= 0)) {
            recent = orFirst(byLow.floorEntry(address));
        }
        return recent;
    }

    private Leaf orFirst(Map.@Nullable Entry<Entry, Leaf> found) {
        return found == null ? first : found.getValue();
    }

    private static @Nullable Entry highOf(Leaf leaf) {
        return leaf.next == null ? null : leaf.next.low;
    }

    /** The position of the address, or the complement of that at which it would be. */
    private int search(Leaf leaf, Entry address) {
        long rank = rank(leaf, address);
        int low = 0;
        int high = leaf.size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long other = leaf.places[middle] & ~SLOT_MASK;
            int sign = rank != other ? Long.compareUnsigned(rank, other) : order.compare(address, leaf.at(middle));
            if (sign == 0) {
                return middle;
            } else if (sign > 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return ~low;
    }

    private long rank(Leaf leaf, Entry address) {
        return byKeyBytes ? RadixSort.rank(address.key, leaf.sharedBytes, address.key.length) & ~SLOT_MASK : 0;
    }

    private void split(Leaf leaf) {
        Entry middle = leaf.at(SLOTS / 2);
        // The entry itself would keep its value on the heap after it has left.
        Entry low = new Entry(middle.layout, middle.key, middle.time, middle.minor);
        Leaf upper = new Leaf(low);
        leaf.moveTail(SLOTS / 2, upper);
        link(upper, leaf.next);
        link(leaf, upper);
        byLow.put(low, upper);
        rankAgain(leaf);
        rankAgain(upper);
    }

    private static boolean areSparse(Leaf lower, Leaf upper) {
        return lower.size + upper.size <= JOINED_SIZE;
    }

    private void join(Leaf lower, Leaf upper) {
        upper.moveTail(0, lower);
        link(lower, upper.next);
        byLow.remove(Objects.requireNonNull(upper.low));
        rankAgain(lower);
        recent = lower;
    }

    private static void link(Leaf lower, @Nullable Leaf upper) {
        lower.next = upper;
        if (upper != null) {
            upper.previous = lower;
        }
    }

    /** Follows a change of the leaf's range. */
    private void rankAgain(Leaf leaf) {
        if (byKeyBytes) {
            Entry high = highOf(leaf);
            leaf.sharedBytes = leaf.low == null || high == null ? 0 : Arrays.mismatch(leaf.low.key, high.key);
            for (int i = 0; i < leaf.size; i++) {
                leaf.places[i] = rank(leaf, leaf.at(i)) | (leaf.places[i] & SLOT_MASK);
            }
        }
    }
}
