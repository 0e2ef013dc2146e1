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
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.jspecify.annotations.Nullable;

/** Puts a question to one partition. It calls no serde, and holds the store's lock only as the store's own reads do. */
final class Lookup {
    private final Question question;
    private final @Nullable Place after;
    private final int partition;
    private final StoreSpec spec;
    private final Head head;

    private Lookup(Question question, @Nullable Place after, long limit, int partition, StoreSpec spec) {
        this.question = question;
        this.after = after;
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
        scan(rows.range(from, to, true), true, row -> !(excludesTo && Arrays.equals(row.key(), to)));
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
            scan(rows.fetch(key(), fromMs(), question.toMs(), true), true, row -> true);
        } else {
            scan(rows.byStart(fromMs(), question.toMs()), !duplicates, row -> duplicates || isShown(rows, row));
        }
    }

    private static boolean isShown(WindowRows rows, Row row) {
        try (RowIterator same = rows.fetch(row.key(), row.startMs(), row.startMs(), true)) {
            return same.hasNext();
        }
    }

    private void sessions(SessionRows rows) {
        if (question.key() != null) {
            scan(rows.find(key(), fromMs(), question.toMs(), true), false, row -> true);
        } else {
            scan(
                    rows.byEnd(fromMs(), Long.MAX_VALUE),
                    false,
                    row -> row.startMs() <= question.toMs() && rows.get(row.key(), row.startMs(), row.endMs()) != null);
        }
    }

    private void versions(VersionedRows rows) {
        if (question.form() == Question.Form.VERSIONS) {
            scan(rows.history(key(), fromMs(), question.toMs(), true), true, row -> true);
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

    /** The rows come by time. Unless they are {@code sorted} within a time too, all of the last time must be read. */
    private void scan(RowIterator rows, boolean sorted, Predicate<Row> wanted) {
        Map<Bytes, Long> duplicates = new HashMap<>();
        long lastTimeMs = Long.MIN_VALUE;
        try (rows) {
            while (!(sorted && head.isFull()) && rows.hasNext()) {
                Row row = rows.next();
                long timeMs = timeOf(row);
                if (head.isClosedAt(timeMs)) {
                    return;
                }
                long minor = spec.shape().kind() == StoreKind.SESSION ? row.startMs() : 0;
                if (spec.shape().keepsDuplicates()) {
                    if (timeMs != lastTimeMs) {
                        duplicates.clear();
                        lastTimeMs = timeMs;
                    }
                    minor = duplicates.merge(Bytes.wrap(row.key()), 1L, Long::sum);
                }
                Place place = new Place(timeMs, row.key(), minor, partition);
                if ((after == null || Place.ORDER.compare(place, after) > 0) && wanted.test(row)) {
                    head.offer(stored(place, row));
                }
            }
        }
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
