package io.millrace.state.memory;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A set in the order of its members' addresses, for scans. It is a B-tree: the members lie in linked leaves of up to 64,
 * and the leaves are the members of another such set.
 *
 * <p>A member keeps its slot, and a leaf orders numbers that stand for the slots. So a write changes one reference, which
 * is what the collector pays for. In a key-value store each number begins with the first bytes in which the leaf's keys can
 * differ, so that a search reads few entries.
 */
final class SortedIndex<T> {
    private static final int SLOTS = Long.SIZE;

    /** Neighbours with no more than this between them are joined, which bounds the heap that a member takes. */
    private static final int JOINED_SIZE = SLOTS * 3 / 4;

    private static final long SLOT_MASK = 0xFF;

    private static final class Leaf<T> {
        private final @Nullable Object[] slots = new Object[SLOTS];

        /** In the order of the members, the rank of each and, in the lowest byte, its slot. */
        final long[] places = new long[SLOTS];

        long usedSlots;
        int size;

        /** Its members are from this address on, and below that of the next leaf. Null in the first. */
        final @Nullable Entry low;

        /** How many bytes all keys in that range begin with. */
        int sharedBytes;

        @Nullable
        Leaf<T> previous;

        @Nullable
        Leaf<T> next;

        Leaf(@Nullable Entry low) {
            this.low = low;
        }

        @SuppressWarnings("unchecked") // Only insert fills a slot.
        T at(int position) {
            return (T) Objects.requireNonNull(slots[(int) (places[position] & SLOT_MASK)]);
        }

        @Nullable
        Entry high() {
            return next == null ? null : next.low;
        }

        void insert(int position, T member, long rank) {
            int slot = Long.numberOfTrailingZeros(~usedSlots);
            usedSlots |= 1L << slot;
            slots[slot] = member;
            System.arraycopy(places, position, places, position + 1, size++ - position);
            places[position] = rank | slot;
        }

        void delete(int position) {
            int slot = (int) (places[position] & SLOT_MASK);
            usedSlots &= ~(1L << slot);
            slots[slot] = null;
            System.arraycopy(places, position + 1, places, position, --size - position);
        }

        /** The ranks of both are then out of date. */
        void moveTail(int from, Leaf<T> to) {
            while (size > from) {
                to.insert(to.size, at(from), 0);
                delete(from);
            }
        }

        void linkTo(@Nullable Leaf<T> upper) {
            next = upper;
            if (upper != null) {
                upper.previous = this;
            }
        }
    }

    final Comparator<Entry> order;
    private final boolean byKeyBytes;
    private final Function<T, Entry> addressOf;
    private final Leaf<T> first = new Leaf<>(null);
    private Leaf<T> recent = first;

    /** All leaves but the first. Null until there is a second. */
    private @Nullable SortedIndex<Leaf<T>> leaves;

    /** @param byKeyBytes whether the order is that of the keys' unsigned bytes alone */
    SortedIndex(Comparator<Entry> order, boolean byKeyBytes, Function<T, Entry> addressOf) {
        this.order = order;
        this.byKeyBytes = byKeyBytes;
        this.addressOf = addressOf;
    }

    void add(T member) {
        Entry address = addressOf.apply(member);
        Leaf<T> leaf = leafOf(address);
        if (leaf.size == SLOTS) {
            split(leaf);
            leaf = leafOf(address);
        }
        int found = search(leaf, address);
        if (found < 0) {
            leaf.insert(~found, member, rank(leaf, address));
        }
    }

    void remove(T member) {
        Entry address = addressOf.apply(member);
        Leaf<T> leaf = leafOf(address);
        int found = search(leaf, address);
        if (found < 0) {
            return;
        }
        leaf.delete(found);
        if (leaf.previous != null && shouldJoin(leaf.previous, leaf)) {
            join(leaf.previous, leaf);
        } else if (leaf.next != null && shouldJoin(leaf, leaf.next)) {
            join(leaf, leaf.next);
        }
    }

    /**
     * Visits members until the visitor returns false. It must not add or remove any.
     *
     * @param start null to begin at either end
     */
    void scan(@Nullable Entry start, boolean inclusive, boolean forward, Predicate<T> visitor) {
        int step = forward ? 1 : -1;
        Leaf<T> leaf = start != null ? leafOf(start) : forward ? first : floorLeaf(null);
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

    /** The last member at or below the address. Null stands for one above all others. */
    private @Nullable T floor(@Nullable Entry address) {
        Leaf<T> leaf = floorLeaf(address);
        int found = address == null ? ~leaf.size : search(leaf, address);
        int position = found >= 0 ? found : ~found - 1;
        while (position < 0 && leaf.previous != null) {
            leaf = leaf.previous;
            position = leaf.size - 1;
        }
        return position < 0 ? null : leaf.at(position);
    }

    private Leaf<T> floorLeaf(@Nullable Entry address) {
        Leaf<T> found = leaves == null ? null : leaves.floor(address);
        return found == null ? first : found;
    }

    private Leaf<T> leafOf(Entry address) {
        Entry high = recent.high();
        if ((recent.low != null && order.compare(address, recent.low) < 0)
                || (high != null && order.compare(address, high) >= 0)) {
            recent = floorLeaf(address);
        }
        return recent;
    }

    /** The position of the address, or the complement of that at which it would be. */
    private int search(Leaf<T> leaf, Entry address) {
        long rank = rank(leaf, address);
        int low = 0;
        int high = leaf.size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long other = leaf.places[middle] & ~SLOT_MASK;
            int sign = rank != other
                    ? Long.compareUnsigned(rank, other)
                    : order.compare(address, addressOf.apply(leaf.at(middle)));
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

    private long rank(Leaf<T> leaf, Entry address) {
        return byKeyBytes ? RadixSort.rank(address.key, leaf.sharedBytes, address.key.length) & ~SLOT_MASK : 0;
    }

    private void split(Leaf<T> leaf) {
        Entry middle = addressOf.apply(leaf.at(SLOTS / 2));
        // The entry itself would keep its value on the heap after it has left.
        Leaf<T> upper = new Leaf<>(new Entry(middle.layout, middle.key, middle.time, middle.minor));
        leaf.moveTail(SLOTS / 2, upper);
        upper.linkTo(leaf.next);
        leaf.linkTo(upper);
        if (leaves == null) {
            leaves = new SortedIndex<>(order, byKeyBytes, each -> Objects.requireNonNull(each.low));
        }
        leaves.add(upper);
        rankAgain(leaf);
        rankAgain(upper);
    }

    private boolean shouldJoin(Leaf<T> lower, Leaf<T> upper) {
        return lower.size + upper.size <= JOINED_SIZE;
    }

    private void join(Leaf<T> lower, Leaf<T> upper) {
        upper.moveTail(0, lower);
        lower.linkTo(upper.next);
        Objects.requireNonNull(leaves).remove(upper);
        rankAgain(lower);
        recent = lower;
    }

    /** Follows a change of the leaf's range. */
    private void rankAgain(Leaf<T> leaf) {
        if (byKeyBytes) {
            Entry high = leaf.high();
            leaf.sharedBytes = leaf.low == null || high == null ? 0 : Arrays.mismatch(leaf.low.key, high.key);
            for (int i = 0; i < leaf.size; i++) {
                leaf.places[i] = rank(leaf, addressOf.apply(leaf.at(i))) | (leaf.places[i] & SLOT_MASK);
            }
        }
    }
}
