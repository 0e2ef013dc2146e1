package io.millrace.state.memory;

import io.millrace.support.KeyHash;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Entries hashed by key, and within a key ordered by time and minor.
 *
 * <p>A key's entries are its run: a treap made of the entries themselves, so a key with one row costs nothing more, and a key
 * with a million rows stays logarithmic.
 *
 * <p>The hash table holds only numbers. The runs' roots lie in another array, roughly in the order in which their keys
 * came. So keys that come and go together change neighbouring references, and their entries stay neighbours on the heap,
 * which is what the collector needs to be quick.
 */
final class KeyIndex {
    private static final int MIN_SLOTS = 16;

    /** Open-addressed, and at most three quarters full. A slot has its key's hash above the place of its root, or is 0. */
    private long[] slots = new long[MIN_SLOTS];

    private @Nullable Entry[] roots = new Entry[placesFor(MIN_SLOTS)];
    private int keys;

    /** Where the search for a free place goes on. */
    private int nextPlace;

    private long sweeps;

    /** Never 0. */
    static int hash(byte[] key) {
        return (int) KeyHash.of(key) | Integer.MIN_VALUE;
    }

    /** The root of the key's run. */
    @Nullable
    Entry run(byte[] key, int hash) {
        return rootOf(slots[slotOf(key, hash)]);
    }

    @Nullable
    Entry find(byte[] key, int hash, long time, long minor) {
        Entry node = run(key, hash);
        while (node != null && (node.time != time || node.minor != minor)) {
            node = precedes(time, minor, node) ? node.earlier : node.later;
        }
        return node;
    }

    /** Reads where a search for this hash begins. See {@link Prefetch}. */
    int touch(int hash) {
        return (int) slots[hash & (slots.length - 1)];
    }

    /** The root of some run with this hash, found without reading any entry. */
    @Nullable
    Entry guess(int hash) {
        int mask = slots.length - 1;
        int slot = hash & mask;
        while (hashOf(slots[slot]) != hash && slots[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        return rootOf(slots[slot]);
    }

    /** The entry's address must be free. */
    void add(Entry entry, int hash) {
        int slot = slotOf(entry.key, hash);
        Entry root = rootOf(slots[slot]);
        entry.hash = hash;
        entry.indexed = true;
        if (root != null) {
            entry.key = root.key;
            Entry newRoot = insert(root, entry);
            if (newRoot != root) {
                roots[placeOf(slots[slot])] = newRoot;
            }
            return;
        }
        while (roots[nextPlace] != null) {
            nextPlace = after(nextPlace);
        }
        roots[nextPlace] = entry;
        slots[slot] = slot(hash, nextPlace);
        if (++keys * 4L > slots.length * 3L) {
            resize(slots.length * 2);
        }
    }

    void remove(Entry entry) {
        int slot = slotOf(entry.key, entry.hash);
        int place = placeOf(slots[slot]);
        roots[place] = without(Objects.requireNonNull(rootOf(slots[slot])), entry);
        entry.indexed = false;
        entry.earlier = null;
        entry.later = null;
        if (roots[place] == null) {
            closeGap(slot);
            if (--keys * 16L < slots.length && slots.length > MIN_SLOTS) {
                resize(slots.length / 2);
            }
        }
    }

    void forEach(Consumer<Entry> action) {
        for (Entry root : roots) {
            visit(root, entry -> {
                action.accept(entry);
                return true;
            });
        }
    }

    /**
     * Visits entries until the visitor returns false or has seen them all. It begins anywhere: evicting in turn would drop each
     * row just before its next use, if keys come round in a fixed order and do not all fit.
     */
    void sweep(Predicate<Entry> visitor) {
        int place = Math.floorMod(KeyHash.mix(++sweeps), roots.length);
        for (int left = roots.length; left > 0 && visit(roots[place], visitor); left--) {
            place = after(place);
        }
    }

    static boolean precedes(long time, long minor, Entry other) {
        return time < other.time || (time == other.time && minor < other.minor);
    }

    private static boolean visit(@Nullable Entry node, Predicate<Entry> visitor) {
        return node == null || (visit(node.earlier, visitor) && visitor.test(node) && visit(node.later, visitor));
    }

    /** A fifth of the places stay free, which keeps the search for one short. */
    private static int placesFor(int slots) {
        return slots / 16 * 15;
    }

    private int after(int place) {
        return place + 1 == roots.length ? 0 : place + 1;
    }

    private static long slot(int hash, int place) {
        return (long) hash << Integer.SIZE | place;
    }

    private static int hashOf(long slot) {
        return (int) (slot >> Integer.SIZE);
    }

    private static int placeOf(long slot) {
        return (int) slot;
    }

    private @Nullable Entry rootOf(long slot) {
        return slot == 0 ? null : roots[placeOf(slot)];
    }

    private int slotOf(byte[] key, int hash) {
        int mask = slots.length - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            long found = slots[slot];
            if (found == 0
                    || (hashOf(found) == hash && Arrays.equals(Objects.requireNonNull(rootOf(found)).key, key))) {
                return slot;
            }
        }
    }

    private void closeGap(int emptied) {
        int mask = slots.length - 1;
        int gap = emptied;
        for (int slot = (gap + 1) & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            if (((slot - hashOf(slots[slot])) & mask) >= ((slot - gap) & mask)) {
                slots[gap] = slots[slot];
                gap = slot;
            }
        }
        slots[gap] = 0;
    }

    /** Also closes the gaps between the roots, and reads no entry. */
    private void resize(int size) {
        @Nullable Entry[] oldRoots = roots;
        int[] newPlaces = new int[oldRoots.length];
        roots = new Entry[placesFor(size)];
        nextPlace = 0;
        for (int place = 0; place < oldRoots.length; place++) {
            newPlaces[place] = nextPlace;
            if (oldRoots[place] != null) {
                roots[nextPlace++] = oldRoots[place];
            }
        }

        long[] oldSlots = slots;
        slots = new long[size];
        for (long old : oldSlots) {
            if (old != 0) {
                int slot = hashOf(old) & (size - 1);
                while (slots[slot] != 0) {
                    slot = (slot + 1) & (size - 1);
                }
                slots[slot] = slot(hashOf(old), newPlaces[placeOf(old)]);
            }
        }
    }

    private static long priority(Entry entry) {
        return KeyHash.mix(entry.time * 0x2545F4914F6CDD1DL + entry.minor);
    }

    private static Entry insert(@Nullable Entry node, Entry entry) {
        if (node == null) {
            return entry;
        }
        if (precedes(entry.time, entry.minor, node)) {
            Entry child = insert(node.earlier, entry);
            if (child == entry && priority(child) > priority(node)) {
                node.earlier = child.later;
                child.later = node;
                return child;
            }
            if (node.earlier != child) {
                node.earlier = child;
            }
        } else {
            Entry child = insert(node.later, entry);
            if (child == entry && priority(child) > priority(node)) {
                node.later = child.earlier;
                child.earlier = node;
                return child;
            }
            if (node.later != child) {
                node.later = child;
            }
        }
        return node;
    }

    private static @Nullable Entry without(Entry node, Entry entry) {
        if (node == entry) {
            return join(node.earlier, node.later);
        }
        if (precedes(entry.time, entry.minor, node)) {
            node.earlier = without(Objects.requireNonNull(node.earlier), entry);
        } else {
            node.later = without(Objects.requireNonNull(node.later), entry);
        }
        return node;
    }

    private static @Nullable Entry join(@Nullable Entry first, @Nullable Entry second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        if (priority(first) > priority(second)) {
            first.later = join(first.later, second);
            return first;
        }
        second.earlier = join(first, second.earlier);
        return second;
    }
}
