package io.millrace.bench.recovery;

import io.millrace.bench.BenchException;
import java.util.BitSet;

/** Checks each answer. Records are numbered from 0 and visit the keys in turn, so a number gives the right count. */
final class Answers {
    private final int keys;
    private final boolean exactlyOnce;
    private final BitSet seen = new BitSet();

    Answers(int keys, boolean exactlyOnce) {
        this.keys = keys;
        this.exactlyOnce = exactlyOnce;
    }

    void add(int number, long count) {
        long due = number / keys + 1L;
        if (count < due || (exactlyOnce && count > due)) {
            throw new BenchException(
                    "Record %d was answered with a count of %d, not %d.".formatted(number, count, due));
        }
        if (exactlyOnce && seen.get(number)) {
            throw new BenchException("Record %d was answered twice.".formatted(number));
        }
        seen.set(number);
    }

    boolean coverTheFirst(int records) {
        return seen.nextClearBit(0) >= records;
    }
}
