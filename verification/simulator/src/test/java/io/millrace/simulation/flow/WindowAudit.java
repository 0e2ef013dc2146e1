package io.millrace.simulation.flow;

import io.millrace.simulation.flow.Item.Certainty;
import io.millrace.simulation.flow.Windowing.Emit;
import io.millrace.simulation.flow.Windows.Shape;
import io.millrace.simulation.flow.Windows.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Judges the windows of one key: each has all the items that must count in it, and of the others any. */
record WindowAudit(Windowing operator, String key, List<Item> items, PeerClock clock, Audit audit) {
    /** Returns the results that were seen, as items for the next operator. */
    List<Item> judge(List<Row> seen) {
        if (windows().shape() == Shape.SLIDING
                && (audit.excuses().mixedKeys().contains(key) || audit.excuses().isStale(key))) {
            return judgeMixed(seen);
        }
        List<Row> complete = new ArrayList<>();
        List<Row> known = new ArrayList<>();
        for (Row row : seen) {
            Span span = Span.in(row.key());
            List<Item> members = membersOf(row);
            if (!windows().spansOf(isSession() ? members : items).contains(span)
                    || !audit.covers(valuesOf(members), Stream.of(row.value()))) {
                audit.wrong(operator, "must not give %s, of %s".formatted(row, items));
                continue;
            }
            known.add(row);
            List<Item> owed = owedTo(span, members);
            if (audit.covers(Stream.of(row.value()), valuesOf(owed))) {
                complete.add(row);
            } else if (operator.waits()
                    && !audit.mayCloseEarly()
                    && !audit.excuses().lostClocks()) {
                audit.wrong(operator, "gives %s, and has lost %s".formatted(row, lost(owed, List.of(row), span)));
            }
        }
        if (isSession()) {
            demandSessions(complete);
        } else {
            demandWindows(complete, known);
        }
        return known.stream()
                .map(row -> Item.of(row.key(), row.value(), membersOf(row), certaintyOf(row, complete)))
                .toList();
    }

    /** Each sliding window is made from its neighbours. If those are of two moments, one can be missing, or have records from outside. */
    private List<Item> judgeMixed(List<Row> seen) {
        List<Item> results = new ArrayList<>();
        for (Row row : seen) {
            List<Item> members = items.stream()
                    .filter(item -> audit.covers(Stream.of(row.value()), Stream.of(item.value())))
                    .toList();
            if (windows().spansOf(items).contains(Span.in(row.key()))
                    && audit.covers(valuesOf(members), Stream.of(row.value()))) {
                results.add(Item.of(row.key(), row.value(), members, Certainty.POSSIBLE));
            } else {
                audit.wrong(operator, "must not give %s, of %s".formatted(row, items));
            }
        }
        return results;
    }

    private List<Item> membersOf(Row row) {
        return items.stream()
                .filter(Span.in(row.key())::holds)
                .filter(item -> audit.covers(Stream.of(row.value()), Stream.of(item.value())))
                .toList();
    }

    /** A session must also have what is in time and within the gap of its members that are. */
    private List<Item> owedTo(Span span, List<Item> members) {
        if (!isSession()) {
            return items.stream()
                    .filter(item ->
                            span.holds(item) && clock.mustCount(item, windows().openUntilMs(span)))
                    .filter(item -> !missesItsOpening(item, span))
                    .toList();
        }
        List<Item> inTime = inTime(members);
        return inTime(items).stream()
                .filter(item -> span.holds(item)
                        || inTime.stream()
                                .anyMatch(member -> Math.abs(member.timestampMs() - item.timestampMs())
                                        <= windows().sizeMs()))
                .toList();
    }

    /**
     * Sliding windows keep no records, in Kafka Streams either. A straggler whose own window has closed is added to those
     * that exist, but one that a later record opens starts from a neighbour, which may have refused it.
     */
    private boolean missesItsOpening(Item item, Span span) {
        return windows().shape() == Shape.SLIDING
                && inTime(List.of(item)).isEmpty()
                && items.stream()
                        .filter(opener -> windows().spansOf(List.of(opener)).contains(span))
                        .noneMatch(opener -> clock.cameNoLater(opener, item));
    }

    /** Those that come before any window that they have a part in has closed. */
    private List<Item> inTime(List<Item> some) {
        return some.stream()
                .filter(item ->
                        clock.mustCount(item, item.timestampMs() + windows().graceMs()))
                .toList();
    }

    private Set<Span> sureSpans() {
        return windows().spansOf(windows().shape() == Shape.SLIDING ? inTime(items) : items);
    }

    private void demandWindows(List<Row> complete, List<Row> known) {
        for (Span span : sureSpans()) {
            List<Item> owed = owedTo(span, List.of());
            List<Row> rows = known.stream()
                    .filter(row -> Span.in(row.key()).equals(span))
                    .toList();
            // The user's processor forgets a window that it has closed.
            boolean inParts = operator.emit() == Emit.PUNCTUATED
                    && audit.covers(rows.stream().map(Row::value), valuesOf(owed));
            if (!owed.isEmpty() && isDue(span) && !inParts && Collections.disjoint(rows, complete)) {
                reportMissing(owed, rows, span);
            }
        }
    }

    private void demandSessions(List<Row> complete) {
        for (Span longest : windows().spansOf(items)) {
            for (Item item : items) {
                Span own = new Span(item.timestampMs(), item.timestampMs());
                if (longest.holds(item)
                        && isDue(longest)
                        && clock.mustCount(item, windows().openUntilMs(own))
                        && complete.stream().noneMatch(row -> membersOf(row).contains(item))) {
                    reportMissing(List.of(item), List.of(), own);
                }
            }
        }
    }

    private boolean isDue(Span span) {
        long punctuationMs = operator.emit() == Emit.PUNCTUATED ? WindowProcessor.INTERVAL_MS : 0;
        return !operator.waits() || clock.hasPassed(key, windows().openUntilMs(span) + punctuationMs);
    }

    private void reportMissing(List<Item> owed, List<Row> rows, Span span) {
        audit.missing(
                operator,
                operator.waits()
                        ? "%s or has lost %s, with %s".formatted(Audit.HELD_BACK, span.label(key), owed)
                        : "has no complete %s, and has lost %s".formatted(span.label(key), lost(owed, rows, span)));
    }

    private List<String> lost(List<Item> owed, List<Row> rows, Span span) {
        return owed.stream()
                .filter(item -> !audit.covers(rows.stream().map(Row::value), Stream.of(item.value())))
                .map(item -> item + (clock.counts(item, windows().openUntilMs(span)) ? ", " + Audit.PEER_COUNTS : ""))
                .toList();
    }

    /** Of several results for one window, any may be the one that was committed. */
    private Certainty certaintyOf(Row row, List<Row> complete) {
        if (!complete.contains(row)) {
            return Certainty.PARTIAL;
        }
        Span span = Span.in(row.key());
        long rivals = complete.stream()
                .map(other -> Span.in(other.key()))
                .filter(other -> isSession() ? other.overlaps(span) : other.equals(span))
                .count();
        boolean owed = !owedTo(span, membersOf(row)).isEmpty()
                && (isSession() || sureSpans().contains(span));
        return owed && rivals == 1 ? Certainty.SURE : Certainty.POSSIBLE;
    }

    private static Stream<String> valuesOf(List<Item> some) {
        return some.stream().map(Item::value);
    }

    private Windows windows() {
        return operator.windows();
    }

    private boolean isSession() {
        return windows().shape() == Shape.SESSION;
    }
}
