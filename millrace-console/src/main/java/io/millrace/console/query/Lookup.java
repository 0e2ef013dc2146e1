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
import java.util.Arrays;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.streams.DslStoreFormat;
import org.jspecify.annotations.Nullable;

/** Puts a question to one partition. It calls no serde, and holds the store's lock only as the store's own reads do. */
final class Lookup {
    private final Question question;
    private final @Nullable Place after;
    private final long limit;
    private final int partition;
    private final StoreSpec spec;
    private final Head head;
    /** How many rows each of the first windows has had, where a window keeps duplicates. */
    private final TreeMap<Place, Long> counts = new TreeMap<>(Place.ORDER);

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
        this.head = new Head(limit);
    }

    /** The first rows that come after a place, or from the start. */
    static Head.Rows read(Rows<?> rows, Question question, @Nullable Place after, long limit, int partition) {
        Lookup lookup = new Lookup(question, after, limit, partition, rows.spec());
        switch (rows.spec().shape().kind()) {
            case KEY_VALUE -> lookup.keyValues((KeyValueRows) rows);
            case WINDOW -> lookup.windows((WindowRows) rows);
            case SESSION -> lookup.sessions((SessionRows) rows);
            case VERSIONED -> lookup.versions((VersionedRows) rows);
        }
        return lookup.head.rows();
    }

    private void keyValues(KeyValueRows rows) {
        if (question.form() == Question.Form.KEY) {
            take(rows.get(key()));
            return;
        }
        byte[] to = question.form() == Question.Form.PREFIX ? successor(key()) : question.toKey();
        byte[] from = after == null ? question.key() : after.key();
        boolean excludesTo = question.form() == Question.Form.PREFIX;
        scan(rows.range(from, to, true), Order.FULL, row -> !(excludesTo && Arrays.equals(row.key(), to)));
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
            scan(rows.fetch(key(), fromMs(), question.toMs(), true), Order.FULL, row -> true);
        } else if (!rows.isOrderedByTime()) {
            scan(rows.range(null, null, fromMs(), question.toMs(), true), Order.NONE, row -> true);
        } else {
            scan(
                    rows.byStart(fromMs(), question.toMs()),
                    duplicates ? Order.BY_TIME : Order.FULL,
                    row -> duplicates || isShown(rows, row));
        }
    }

    private static boolean isShown(WindowRows rows, Row row) {
        try (RowIterator same = rows.fetch(row.key(), row.startMs(), row.startMs(), true)) {
            return same.hasNext();
        }
    }

    private void sessions(SessionRows rows) {
        if (question.key() != null) {
            scan(rows.find(key(), fromMs(), question.toMs(), true), Order.BY_TIME, row -> true);
        } else if (!rows.isOrderedByTime()) {
            scan(rows.range(null, null, fromMs(), question.toMs(), true), Order.NONE, row -> true);
        } else {
            scan(
                    rows.byEnd(fromMs(), Long.MAX_VALUE),
                    Order.BY_TIME,
                    row -> row.startMs() <= question.toMs() && rows.get(row.key(), row.startMs(), row.endMs()) != null);
        }
    }

    private void versions(VersionedRows rows) {
        if (question.form() == Question.Form.VERSIONS) {
            scan(rows.history(key(), fromMs(), question.toMs(), true), Order.FULL, row -> true);
        } else {
            take(question.form() == Question.Form.KEY ? rows.get(key()) : rows.get(key(), question.toMs()));
        }
    }

    private byte[] key() {
        return Objects.requireNonNull(question.key());
    }

    private long fromMs() {
        return after == null ? question.fromMs() : Math.max(question.fromMs(), after.timeMs());
    }

    /** Reads on until no row that is still to come can be on the page. */
    private void scan(RowIterator rows, Order order, Predicate<Row> wanted) {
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
                if ((after == null || Place.ORDER.compare(place, after) > 0) && wanted.test(row)) {
                    head.offer(stored(place, row));
                }
            }
        }
    }

    /** Numbers a duplicate. Only the cursor's window and those that fill the page are counted: no other gets on it. */
    private long count(Place endOfWindow) {
        if (after != null && Place.ORDER.compare(endOfWindow, after) < 0) {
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
