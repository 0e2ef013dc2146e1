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
 * <p>A slot of the open-addressed table holds the root of its key's run. A run is a treap made of the entries
 * themselves, so a key with one row costs nothing more, and a key with a million rows stays logarithmic.
 */
final class KeyIndex {
    private static final int MIN_SLOTS = 16;

    /** Sweeping neighbours in turn would leave the unswept part of the table full, and its probes long. */
    private static final int SWEEP_STRIDE = 0x9E3779B1;

    private @Nullable Entry[] slots = new Entry[MIN_SLOTS];
    /** The hash of each slot's key, or 0 if it is empty. A probe that fails thus reads no entry. */
    private int[] hashes = new int[MIN_SLOTS];

    private int keys;
    private int hand;

    /** Never 0. */
    static int hash(byte[] key) {
        return (int) KeyHash.of(key) | Integer.MIN_VALUE;
    }

    /** The root of the key's run. */
    @Nullable
    Entry run(byte[] key, int hash) {
        return slots[slotOf(key, hash)];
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
        int slot = hash & (hashes.length - 1);
        return hashes[slot] + (slots[slot] == null ? 0 : 1);
    }

    /** The root of some run with this hash, found without reading any entry. */
    @Nullable
    Entry guess(int hash) {
        int mask = hashes.length - 1;
        int slot = hash & mask;
        while (hashes[slot] != hash && hashes[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        return slots[slot];
    }

    /** The entry's address must be free. */
    void add(Entry entry, int hash) {
        int slot = slotOf(entry.key, hash);
        Entry root = slots[slot];
        entry.hash = hash;
        entry.indexed = true;
        if (root != null) {
            entry.key = root.key;
            Entry newRoot = insert(root, entry);
            if (newRoot != root) {
                slots[slot] = newRoot;
            }
            return;
        }
        slots[slot] = entry;
        hashes[slot] = hash;
        if (++keys * 2 > slots.length) {
            resize(slots.length * 2);
        }
    }

    void remove(Entry entry) {
        int slot = slotOf(entry.key, entry.hash);
        slots[slot] = without(Objects.requireNonNull(slots[slot]), entry);
        entry.indexed = false;
        entry.earlier = null;
        entry.later = null;
        if (slots[slot] == null) {
            closeGap(slot);
            if (--keys * 16L < slots.length && slots.length > MIN_SLOTS) {
                resize(slots.length / 2);
            }
        }
    }

    void forEach(Consumer<Entry> action) {
        for (Entry root : slots) {
            visit(root, entry -> {
                action.accept(entry);
                return true;
            });
        }
    }

    /** Visits entries, from where the last sweep ended, until the visitor returns false or has seen them all. */
    void sweep(Predicate<Entry> visitor) {
        for (int left = slots.length; left > 0; left--) {
            hand += SWEEP_STRIDE;
            if (!visit(slots[hand & (slots.length - 1)], visitor)) {
                return;
            }
        }
    }

    static boolean precedes(long time, long minor, Entry other) {
        return time < other.time || (time == other.time && minor < other.minor);
    }

    private static boolean visit(@Nullable Entry node, Predicate<Entry> visitor) {
        return node == null || (visit(node.earlier, visitor) && visitor.test(node) && visit(node.later, visitor));
    }

    private int slotOf(byte[] key, int hash) {
        int mask = hashes.length - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            if (hashes[slot] == 0
                    || (hashes[slot] == hash && Arrays.equals(Objects.requireNonNull(slots[slot]).key, key))) {
                return slot;
            }
        }
    }

    private void closeGap(int emptied) {
        int mask = hashes.length - 1;
        int gap = emptied;
        for (int slot = (gap + 1) & mask; hashes[slot] != 0; slot = (slot + 1) & mask) {
            if (((slot - hashes[slot]) & mask) >= ((slot - gap) & mask)) {
                slots[gap] = slots[slot];
                hashes[gap] = hashes[slot];
                gap = slot;
            }
        }
        slots[gap] = null;
        hashes[gap] = 0;
    }

    private void resize(int size) {
        @Nullable Entry[] oldSlots = slots;
        int[] oldHashes = hashes;
        slots = new Entry[size];
        hashes = new int[size];
        for (int old = 0; old < oldHashes.length; old++) {
            if (oldHashes[old] != 0) {
                int slot = oldHashes[old] & (size - 1);
                while (hashes[slot] != 0) {
                    slot = (slot + 1) & (size - 1);
                }
                slots[slot] = oldSlots[old];
                hashes[slot] = oldHashes[old];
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
