package io.millrace.state.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Orders many rows by numbers that are read from each once. A comparator would miss the processor's cache on nearly every call. */
final class RadixSort {
    private static final int DIGIT_BITS = 8;
    private static final int DIGITS = 1 << DIGIT_BITS;
    /** Fewer rows fit the processor's cache, and do not pay for the counters. */
    private static final int MIN_ROWS = 32;

    /** Keys that agree for longer are left to the comparator. */
    private static final int MAX_KEY_BYTES = 64;

    private RadixSort() {}

    static void byLastWrite(List<PendingWrite> writes) {
        if (writes.size() < MIN_ROWS) {
            writes.sort(Comparator.comparingLong(write -> write.lastWrite));
            return;
        }
        long[] ranks = new long[writes.size()];
        boolean sorted = true;
        for (int i = 0; i < ranks.length; i++) {
            ranks[i] = writes.get(i).lastWrite;
            sorted &= i == 0 || ranks[i - 1] <= ranks[i];
        }
        if (!sorted) {
            sort(writes, ranks);
        }
    }

    /** Gives eight bytes of a row's key, as {@link #rank} does. */
    interface Ranks<T> {
        long of(List<T> rows, int row, int from);
    }

    /** The order is one that goes by the keys' bytes wherever neither key begins with the other. */
    static void byKey(List<Entry> entries, Comparator<Entry> order) {
        byKey(
                entries,
                order,
                (rows, row, from) -> {
                    byte[] key = Prefetch.row(rows, row).key;
                    return rank(key, from, key.length);
                },
                0);
    }

    /** The same for rows of any kind. Equal ones keep their order. */
    static <T> void byKey(List<T> rows, Comparator<T> order, Ranks<T> keys) {
        byKey(rows, order, keys, 0);
    }

    /** The eight bytes from this position on, with zeros in place of those from the end on. */
    static long rank(byte[] bytes, int from, int end) {
        long rank = 0;
        for (int at = from; at < from + Long.BYTES; at++) {
            rank = rank << Byte.SIZE | (at < end ? bytes[at] & 0xFF : 0);
        }
        return rank;
    }

    private static <T> void byKey(List<T> entries, Comparator<T> order, Ranks<T> keys, int from) {
        if (entries.size() < MIN_ROWS || from >= MAX_KEY_BYTES) {
            entries.sort(order);
            return;
        }
        long[] ranks = new long[entries.size()];
        for (int i = 0; i < ranks.length; i++) {
            ranks[i] = keys.of(entries, i, from);
        }
        long[] sorted = sort(entries, ranks);
        for (int first = 0, end = 1; first < sorted.length; first = end++) {
            while (end < sorted.length && sorted[end] == sorted[first]) {
                end++;
            }
            if (end - first > 1) {
                byKey(entries.subList(first, end), order, keys, from + Long.BYTES);
            }
        }
    }

    /** Orders the rows by their unsigned ranks, and returns the ranks in that order. */
    private static <T> long[] sort(List<T> rows, long[] rowRanks) {
        long varying = 0;
        int[] order = new int[rowRanks.length];
        for (int i = 0; i < order.length; i++) {
            varying |= rowRanks[i] ^ rowRanks[0];
            order[i] = i;
        }
        long[] ranks = rowRanks;
        long[] nextRanks = new long[ranks.length];
        int[] nextOrder = new int[ranks.length];
        while (varying != 0) {
            int shift = Long.numberOfTrailingZeros(varying);
            varying &= ~((DIGITS - 1L) << shift);
            distribute(shift, ranks, order, nextRanks, nextOrder);
            long[] spareRanks = ranks;
            ranks = nextRanks;
            nextRanks = spareRanks;
            int[] spareOrder = order;
            order = nextOrder;
            nextOrder = spareOrder;
        }
        List<T> unsorted = new ArrayList<>(rows);
        for (int i = 0; i < order.length; i++) {
            rows.set(i, unsorted.get(order[i]));
        }
        return ranks;
    }

    private static void distribute(int shift, long[] ranks, int[] order, long[] nextRanks, int[] nextOrder) {
        int[] starts = new int[DIGITS + 1];
        for (long rank : ranks) {
            starts[((int) (rank >>> shift) & (DIGITS - 1)) + 1]++;
        }
        for (int digit = 1; digit < DIGITS; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (int i = 0; i < ranks.length; i++) {
            int to = starts[(int) (ranks[i] >>> shift) & (DIGITS - 1)]++;
            nextRanks[to] = ranks[i];
            nextOrder[to] = order[i];
        }
    }
}
