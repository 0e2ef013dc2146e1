package io.millrace.simulation;

import io.millrace.simulation.Expectation.Row;
import io.millrace.simulation.flow.Flow;
import io.millrace.simulation.flow.Generator;
import io.millrace.simulation.flow.Input;
import io.millrace.simulation.flow.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Holds a flow's output against its plain computation. Under exactly-once they are equal. By default a result
 * may be repeated. Under at-least-once it may also count a record more than once, but has the same records in it.
 */
final class FinalResults {
    private final World world;
    private final boolean exact;
    private final boolean exactCounts;
    private final boolean updates;
    private final List<Row> dueAtOnce;
    private final List<Row> all;

    FinalResults(World world, Flow flow, Input input) {
        this.world = world;
        this.exact = world.setup.exactlyOnce();
        this.exactCounts = world.setup.hasExactState();
        this.updates = Generator.emitsUpdates(flow);
        this.all = rowsOf(flow.compute(input.batch(true)));
        // Of these, some lack what an operator further up still holds.
        List<Row> closed = rowsOf(flow.compute(input.batch(false)));
        this.dueAtOnce = without(closed, without(closed, all));
    }

    void checkNoneIsWrong() {
        if (!updates) {
            List<Row> wrong = without(written(), all);
            if (!wrong.isEmpty()) {
                world.fail("wrong results: %s, where %s are still to come".formatted(wrong, without(all, written())));
            }
        }
    }

    /** @param ended whether closers have been sent */
    Optional<String> missing(boolean ended) {

        List<Row> written = written();
        List<Row> missing = without(ended ? all : dueAtOnce, written);
        List<Row> stale = updates && exact && ended ? without(written, all) : List.of();
        return missing.isEmpty() && stale.isEmpty()
                ? Optional.empty()
                : Optional.of("missing results %s closers: %s, with %s in their place"
                        .formatted(ended ? "after" : "before", missing, without(written, all)));
    }

    private List<Row> written() {
        List<Event> events = world.oracle.committed(Workload.OUT);
        List<Row> rows = updates && exact
                ? Expectation.rowsOf(Expectation.latest(events))
                : events.stream()
                        .map(event -> new Row(event.key(), event.value()))
                        .toList();
        return rows.stream()
                .filter(row -> row.value() != null && !Item.isCloser(row.value()))
                .map(row -> row(row.key(), row.value()))
                .toList();
    }

    private List<Row> rowsOf(List<Item> items) {
        return items.stream().map(item -> row(item.key(), item.value())).toList();
    }

    private Row row(String key, String value) {
        return new Row(key, exactCounts ? value : Item.withoutCounts(value));
    }

    private List<Row> without(List<Row> rows, List<Row> others) {
        List<Row> left = new ArrayList<>(rows);
        if (exact) {
            others.forEach(left::remove);
        } else {
            left.removeAll(others);
        }
        return left;
    }
}
