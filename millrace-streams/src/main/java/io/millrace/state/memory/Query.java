package io.millrace.state.memory;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows that a scan asks for. Bounds are inclusive, and a null key leaves that bound open. */
record Query(Order order, Keys keys, long fromTime, long toTime, long latestStartMs, boolean forward) {
    enum Order {
        /** One key's rows by time. */
        RUN,
        /** By segment, and within it in {@link RowLayout#keyOrder}. */
        KEY,
        /** In {@link RowLayout#timeOrder}. */
        TIME
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Keys(byte @Nullable [] from, byte @Nullable [] to, boolean includesTo) {
        static final Keys ALL = between(null, null);

        static Keys between(byte @Nullable [] from, byte @Nullable [] to) {
            return new Keys(from, to, true);
        }

        static Keys withPrefix(byte[] prefix) {
            for (int last = prefix.length - 1; last >= 0; last--) {
                if (prefix[last] != (byte) 0xFF) {
                    byte[] next = Arrays.copyOf(prefix, last + 1);
                    next[last]++;
                    return new Keys(prefix, next, false);
                }
            }
            return between(prefix, null);
        }

        boolean contain(byte[] key) {
            return (from == null || Arrays.compareUnsigned(key, from) >= 0)
                    && (to == null || Arrays.compareUnsigned(key, to) < (includesTo ? 1 : 0));
        }
    }

    /**
     * In order of time, each time has its own stretch of the wanted keys. Given an entry outside that, returns an address to
     * go on from, with no wanted row in between. Null if there is nothing to get past.
     */
    @Nullable
    Entry pastOtherKeys(Entry entry) {
        if (order != Order.TIME || keys.contain(entry.key)) {
            return null;
        }
        if (keys.from() != null && Arrays.compareUnsigned(entry.key, keys.from()) < 0) {
            return new Entry(entry.layout, forward ? keys.from() : RowLayout.NO_BYTES, entry.time, Long.MIN_VALUE);
        }
        if (!forward) {
            return new Entry(entry.layout, Objects.requireNonNull(keys.to()), entry.time, Long.MAX_VALUE);
        }
        return entry.time == Long.MAX_VALUE
                ? null
                : new Entry(entry.layout, RowLayout.NO_BYTES, entry.time + 1, Long.MIN_VALUE);
    }

    static Query run(byte[] key, long fromTime, long toTime, long latestStartMs, boolean forward) {
        return new Query(Order.RUN, Keys.between(key, key), fromTime, toTime, latestStartMs, forward);
    }

    static Query byTime(long fromTime, long toTime) {
        return new Query(Order.TIME, Keys.ALL, fromTime, toTime, Long.MAX_VALUE, true);
    }

    /** Several keys' rows in the order that users see, which depends on the kind of store. */
    static Query range(boolean persistent, Keys keys, long fromTime, long toTime, long latestStartMs, boolean forward) {
        boolean oneKey = keys.from() != null && Arrays.equals(keys.from(), keys.to());
        Order order = oneKey ? Order.RUN : persistent ? Order.KEY : Order.TIME;
        return new Query(order, keys, fromTime, toTime, latestStartMs, forward);
    }
}
