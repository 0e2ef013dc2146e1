package io.millrace.simulation;

import io.millrace.simulation.flow.Audit;
import io.millrace.simulation.flow.Flow;
import io.millrace.simulation.flow.Generator;
import io.millrace.simulation.flow.Input;
import io.millrace.simulation.flow.Item;
import io.millrace.simulation.flow.Item.Certainty;
import io.millrace.simulation.flow.Row;
import io.millrace.simulation.flow.Taps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Holds a flow's output against its {@link Audit}. Under exactly-once each result comes once. By default it may be
 * repeated. Under at-least-once, and in a replay, it may also count a record more than once.
 */
final class FinalResults {
    private final World world;
    private final Input input;
    private final Taps taps;

    private Optional<Audit> beforeReplay = Optional.empty();

    /** By partition, how many results came before the replay. */
    private final Map<Integer, Integer> replayedFrom = new HashMap<>();

    /** An audit takes longer than the run that it judges, so the last is kept while the taps show nothing new. */
    private Audit last;

    private int lastChanges = -1;

    FinalResults(World world, Input input, Taps taps) {
        this.world = world;
        this.input = input;
        this.taps = taps;
    }

    /** From now on, all results are owed again. */
    void expectReplay() {
        beforeReplay = Optional.of(audit());
        taps.clear();
        world.oracle.mixedRows.onRewind();
        world.oracle.committed(Workload.OUT).forEach(event -> replayedFrom.merge(event.partition(), 1, Integer::sum));
    }

    /** Fails the run on a wrong result, and else says which is still to come. */
    Optional<String> outstanding() {
        Flow flow = input.flow();
        boolean replay = beforeReplay.isPresent();
        Audit audit = audit();
        boolean once = world.setup.exactlyOnce() && !replay && !audit.mayCloseEarly();
        boolean lastCounts = once && Generator.emitsUpdates(flow);
        List<Row> written = written(audit, lastCounts);
        List<Row> sure = rowsOf(audit, Item::isSure);
        List<Row> allowed = rowsOf(audit, item -> !lastCounts || item.certainty() != Certainty.PARTIAL);
        List<Row> surplus = without(written, allowed, once);
        List<Row> lacking = without(sure, written, once);

        String when = replay ? " (in the replay)" : "";
        audit.wrong().ifPresent(why -> world.fail(why + when));
        if (!surplus.isEmpty() && !lastCounts) {
            world.fail("wrong results: the output must not have " + surplus + when);
        }
        if (once
                && Generator.emitsFinalWindows(flow)
                && written.stream().map(Row::key).distinct().count() < written.size()) {
            world.fail("wrong results: a window has two final results in " + written);
        }
        return audit.missing()
                .or(() -> lacking.isEmpty() && surplus.isEmpty()
                        ? Optional.empty()
                        : Optional.of(
                                "missing results: the output lacks %s, and ends on %s".formatted(lacking, surplus)))
                .map(why -> why + when);
    }

    private Audit audit() {
        boolean exactState =
                world.setup.exactlyOnce() || (world.setup.hasExactState() && !Generator.hasOwnTopic(input.flow()));
        MixedRows rows = world.oracle.mixedRows;
        Audit.Excuses excuses = new Audit.Excuses(
                !exactState,
                Set.copyOf(rows.keys()),
                Set.copyOf(rows.staleKeys()),
                world.oracle.clocksWereLost(),
                "all".equals(world.setup.settings().get("topology.optimization")));
        if (taps.changes() != lastChanges || !excuses.equals(last.excuses())) {
            lastChanges = taps.changes();
            last = new Audit(input, taps, excuses, beforeReplay);
        }
        return last;
    }

    private List<Row> written(Audit audit, boolean lastCounts) {
        Map<Integer, Integer> skipped = new HashMap<>(replayedFrom);
        List<Event> events = new ArrayList<>(world.oracle.committed(Workload.OUT));
        events.removeIf(event -> skipped.merge(event.partition(), -1, Integer::sum) >= 0);
        Stream<Row> rows = lastCounts
                ? Expectation.latest(events).entrySet().stream().map(row -> new Row(row.getKey(), row.getValue()))
                : events.stream().map(event -> new Row(event.key(), event.value()));
        return rows.filter(row -> row.value() != null && !Item.isCloser(row.value()))
                .map(row -> audit.row(row.key(), row.value()))
                .toList();
    }

    private static List<Row> rowsOf(Audit audit, Predicate<Item> which) {
        return audit.results().stream().filter(which).map(audit::row).toList();
    }

    private static List<Row> without(List<Row> rows, List<Row> others, boolean oneForOne) {
        List<Row> left = new ArrayList<>(rows);
        if (oneForOne) {
            others.forEach(left::remove);
        } else {
            left.removeAll(others);
        }
        return left;
    }
}
