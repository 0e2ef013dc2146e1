package io.millrace.console.query;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.Rows;
import io.millrace.state.SessionRows;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreSpec;
import io.millrace.state.VersionedRows;
import io.millrace.state.WindowRows;
import io.millrace.support.Durations;
import java.util.Arrays;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.streams.DslStoreFormat;
import org.jspecify.annotations.Nullable;

/** Puts a question to one partition. It calls no serde, and holds the store's lock only as the store's own reads do. */
final class Lookup {
    /** So many of a partition's rows are counted however late it is. */
    private static final long MIN_COUNTED = 1_000;

    private final Question question;
    private final @Nullable Place after;
    private final long limit;
    private final int partition;
    private final StoreSpec spec;
    private final Head head;
    /** How many rows each of the first windows has had, where a window keeps duplicates. */
    private final TreeMap<Place, Long> counts;

    private final boolean forward;

    /** Takes each scan, with its order and which of its rows are wanted. */
    private Scanner scanner = this::fill;

    @FunctionalInterface
    private interface Scanner {
        void scan(RowIterator rows, Order order, Predicate<Row> wanted);
    }

    /** The rows of all keys between two times, the earliest first. */
    @FunctionalInterface
    private interface ByTime {
        RowIterator between(long fromMs, long toMs);
    }

    /** How far a scan's rows come in the order of their places. */
    private enum Order {
        FULL,
        BY_TIME,
        NONE
    }

    private Lookup(Question question, @Nullable Place after, long limit, int partition, StoreSpec spec) {
        this.question = question;
        this.after = after;
        this.limit = limit;
        this.partition = partition;
        this.spec = spec;
        this.head = new Head(limit, question.order());
        this.counts = new TreeMap<>(question.order());
        this.forward = !question.descending();
    }

    /** The first rows that come after a place, or from the start. */
    static Head.Rows read(Rows<?> rows, Question question, @Nullable Place after, long limit, int partition) {
        Lookup lookup = new Lookup(question, after, limit, partition, rows.spec());
        lookup.run(rows);
        return lookup.head.rows();
    }

    /** Counts the rows of all pages, for as long as it may. */
    static Count count(Rows<?> rows, Question question, long untilNanos) {
        Lookup lookup = new Lookup(question.ordered(false), null, 1, 0, rows.spec());
        Count[] count = {Count.NONE};
        lookup.scanner = (scan, order, wanted) -> {
            try (scan) {
                long found = 0;
                while (scan.hasNext() && (found < MIN_COUNTED || System.nanoTime() - untilNanos < 0)) {
                    found += wanted.test(scan.next()) ? 1 : 0;
                }
                count[0] = new Count(found, !scan.hasNext());
            }
        };
        lookup.run(rows);
        return count[0];
    }

    private void run(Rows<?> rows) {
        switch (spec.shape().kind()) {
            case KEY_VALUE -> keyValues((KeyValueRows) rows);
            case WINDOW -> windows((WindowRows) rows);
            case SESSION -> sessions((SessionRows) rows);
            case VERSIONED -> versions((VersionedRows) rows);
        }
    }

    private void keyValues(KeyValueRows rows) {
        if (question.form() == Question.Form.KEY) {
            take(rows.get(key()));
            return;
        }
        byte[] to = question.form() == Question.Form.PREFIX ? successor(key()) : question.toKey();
        boolean excludesTo = question.form() == Question.Form.PREFIX;
        scanner.scan(
                rows.range(
                        after != null && forward ? after.key() : question.key(),
                        after != null && !forward ? after.key() : to,
                        forward),
                Order.FULL,
                row -> !(excludesTo && Arrays.equals(row.key(), to)));
    }

    /** The lowest key above all that have the prefix, or null if there is none. */
    private static byte @Nullable [] successor(byte[] prefix) {
        for (int last = prefix.length - 1; last >= 0; last--) {
            if (prefix[last] != (byte) 0xFF) {
                byte[] next = Arrays.copyOf(prefix, last + 1);
                next[last]++;
                return next;
            }
        }
        return null;
    }

    // Reads by time include rows that have expired, and that only the store's aggregation may still see.
    private void windows(WindowRows rows) {
        boolean duplicates = spec.shape().keepsDuplicates();
        if (question.key() != null) {
            scanner.scan(rows.fetch(key(), fromMs(), toMs(question.toMs()), forward), Order.FULL, row -> true);
        } else if (!rows.isOrderedByTime()) {
            scanner.scan(rows.range(null, null, fromMs(), toMs(question.toMs()), true), Order.NONE, row -> true);
        } else {
            scanByTime(
                    rows::byStart,
                    toMs(question.toMs()),
                    duplicates ? Order.BY_TIME : Order.FULL,
                    row -> duplicates || isShown(rows, row));
        }
    }

    private void scanByTime(ByTime rows, long toMs, Order order, Predicate<Row> wanted) {
        if (forward) {
            scanner.scan(rows.between(fromMs(), toMs), order, wanted);
            return;
        }
        // Stores give such rows only forwards, so it reads ever longer spans, each before the last.
        long endMs = lastTimeMs(rows, toMs);
        for (long spanMs = 0;
                endMs >= fromMs() && !head.isFull();
                spanMs = Durations.sum(Durations.sum(spanMs, spanMs), 1)) {
            long startMs = Math.max(fromMs(), endMs - spanMs);
            scanner.scan(rows.between(startMs, endMs), Order.NONE, wanted);
            endMs = startMs - 1;
        }
    }

    /** Of the last row within the bounds, found by halving; or -1. */
    private long lastTimeMs(ByTime rows, long toMs) {
        long foundMs = -1;
        for (long lowMs = fromMs(), highMs = toMs, probeMs = lowMs;
                lowMs <= highMs && foundMs < highMs;
                probeMs = lowMs + (highMs - lowMs) / 2) {
            try (RowIterator later = rows.between(probeMs, highMs)) {
                if (later.hasNext()) {
                    foundMs = timeOf(later.next());
                    lowMs = Durations.sum(foundMs, 1);
                } else {
                    highMs = probeMs - 1;
                }
            }
        }
        return foundMs;
    }

    private static boolean isShown(WindowRows rows, Row row) {
        try (RowIterator same = rows.fetch(row.key(), row.startMs(), row.startMs(), true)) {
            return same.hasNext();
        }
    }

    private void sessions(SessionRows rows) {
        if (question.key() != null) {
            scanner.scan(rows.find(key(), fromMs(), question.toMs(), forward), Order.BY_TIME, row -> true);
        } else if (!rows.isOrderedByTime()) {
            scanner.scan(rows.range(null, null, fromMs(), question.toMs(), true), Order.NONE, row -> true);
        } else {
            scanByTime(
                    rows::byEnd,
                    toMs(Long.MAX_VALUE),
                    Order.BY_TIME,
                    row -> row.startMs() <= question.toMs() && rows.get(row.key(), row.startMs(), row.endMs()) != null);
        }
    }

    private void versions(VersionedRows rows) {
        if (question.form() == Question.Form.VERSIONS) {
            scanner.scan(rows.history(key(), fromMs(), toMs(question.toMs()), forward), Order.FULL, row -> true);
        } else {
            take(question.form() == Question.Form.KEY ? rows.get(key()) : rows.get(key(), question.toMs()));
        }
    }

    private byte[] key() {
        return Objects.requireNonNull(question.key());
    }

    private long fromMs() {
        return after == null || !forward ? question.fromMs() : Math.max(question.fromMs(), after.timeMs());
    }

    private long toMs(long boundMs) {
        return after == null || forward ? boundMs : Math.min(boundMs, after.timeMs());
    }

    /** Reads on until no row that is still to come can be on the page. */
    private void fill(RowIterator rows, Order order, Predicate<Row> wanted) {
        try (rows) {
            while (!(order == Order.FULL && head.isFull()) && rows.hasNext()) {
                Row row = rows.next();
                long timeMs = timeOf(row);
                if (order != Order.NONE && head.isClosedAt(timeMs)) {
                    return;
                }
                long minor = spec.shape().kind() == StoreKind.SESSION ? row.startMs() : 0;
                if (spec.shape().keepsDuplicates()) {
                    minor = count(new Place(timeMs, row.key(), Long.MAX_VALUE, partition));
                }
                Place place = new Place(timeMs, row.key(), minor, partition);
                if ((after == null || question.order().compare(place, after) > 0) && wanted.test(row)) {
                    head.offer(stored(place, row));
                }
            }
        }
    }

    /** Numbers a duplicate. Only the cursor's window and those that fill the page are counted: no other gets on it. */
    private long count(Place endOfWindow) {
        if (after != null && question.order().compare(endOfWindow, after) < 0) {
            return 0;
        }
        long count = counts.merge(endOfWindow, 1L, Long::sum);
        if (counts.size() > limit + 2) {
            counts.pollLastEntry();
        }
        return count;
    }

    private void take(@Nullable Row row) {
        if (row != null) {
            head.offer(stored(new Place(0, row.key(), 0, partition), row));
        }
    }

    private long timeOf(Row row) {
        return switch (spec.shape().kind()) {
            case KEY_VALUE -> 0;
            case WINDOW, VERSIONED -> row.startMs();
            case SESSION -> row.endMs();
        };
    }

    private Stored stored(Place place, Row row) {
        StoreKind kind = spec.shape().kind();
        boolean timed = kind != StoreKind.KEY_VALUE;
        long timestampMs = switch (kind) {
            case KEY_VALUE, WINDOW -> spec.format() == DslStoreFormat.PLAIN ? -1 : row.timestampMs();
            case SESSION -> -1;
            case VERSIONED -> row.startMs();
        };
        return new Stored(
                place,
                Objects.requireNonNull(row.value()),
                timestampMs < 0 ? null : timestampMs,
                timed ? row.startMs() : null,
                timed && row.endMs() >= 0 ? row.endMs() : null,
                Arrays.stream(row.headers())
                        .map(header -> new Stored.Header(header.key(), header.value()))
                        .toList());
    }
}
