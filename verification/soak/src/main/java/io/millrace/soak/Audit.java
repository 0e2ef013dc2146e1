package io.millrace.soak;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Holds the committed output and changelogs against a plain computation on the input.
 *
 * <p>All events of a row come from one input partition. A repartition topic that is written in transactions therefore
 * holds each once and in order, whatever is replayed and however the rows interleave. Unless the guarantee is
 * at-least-once, a row thus has only one possible history, and even work that is later aborted follows it.
 */
final class Audit {
    private Audit() {}

    /** The updates of a run without faults: two for each event. */
    static List<Update> expected(List<Event> events) {
        var rows = new HashMap<String, List<Integer>>();
        var updates = new ArrayList<Update>();
        for (Event event : events) {
            String customer = Integer.toString(event.customer());
            long startMs = event.timestampMs() - event.timestampMs() % Shop.WINDOW.toMillis();
            for (String row : List.of(Update.basket(customer), Update.window(customer, startMs))) {
                List<Integer> ids = rows.computeIfAbsent(row, unused -> new ArrayList<>());
                ids.add(event.id());
                updates.add(new Update(row, List.copyOf(ids)));
            }
            if (event.checkout()) {
                rows.remove(Update.basket(customer));
            }
        }
        return updates;
    }

    /** One line for each row whose updates, or whose writes to its changelog, break the guarantee. */
    static List<String> violations(
            Guarantee guarantee, List<Event> events, List<Update> output, List<Update> changelogs) {
        Map<String, List<Update>> expected = byRow(expected(events));
        Map<String, List<Update>> emitted = byRow(output);
        Map<String, List<Update>> logged = byRow(changelogs);
        Set<String> emptied = emptiedBaskets(events);
        var rows = new TreeSet<>(expected.keySet());
        rows.addAll(emitted.keySet());
        rows.addAll(logged.keySet());
        var violations = new ArrayList<String>();
        for (String row : rows) {
            List<Update> due = expected.getOrDefault(row, List.of());
            List<Update> got = emitted.getOrDefault(row, List.of());
            var found = new ArrayList<>(
                    switch (guarantee) {
                        case EXACTLY_ONCE_V2 -> differences(due, got);
                        // Only repeats are excused: without them, the updates are those of a run without faults.
                        case DEFAULT -> differences(due, got.stream().distinct().toList());
                        case AT_LEAST_ONCE -> losses(due, got);
                    });
            if (guarantee != Guarantee.AT_LEAST_ONCE) {
                found.addAll(wrongState(due, emptied.contains(row), logged.getOrDefault(row, List.of())));
            }
            found.stream().findFirst().ifPresent(first -> violations.add(row + ": " + first));
        }
        return violations;
    }

    /**
     * How many rows end on a repeat of an earlier update. Only a transaction can be fenced, so a task's former owner may
     * deliver such a repeat after its successor's newer updates.
     */
    static int staleRows(List<Update> output) {
        return (int) byRow(output).values().stream()
                .filter(row -> row.stream()
                        .anyMatch(update ->
                                update.cause() > row.get(row.size() - 1).cause()))
                .count();
    }

    private static Map<String, List<Update>> byRow(List<Update> updates) {
        return updates.stream().collect(groupingBy(Update::row));
    }

    private static Set<String> emptiedBaskets(List<Event> events) {
        var emptied = new HashSet<String>();
        for (Event event : events) {
            String row = Update.basket(Integer.toString(event.customer()));
            if (event.checkout()) {
                emptied.add(row);
            } else {
                emptied.remove(row);
            }
        }
        return emptied;
    }

    /** A changelog may skip states of a row, but holds no other, never goes back, and ends with the last. */
    private static List<String> wrongState(List<Update> due, boolean emptied, List<Update> writes) {
        int reached = 0;
        for (Update write : writes) {
            if (!write.isDeletion()) {
                int ahead = due.subList(reached, due.size()).indexOf(write);
                if (ahead < 0) {
                    return List.of("the changelog has %s, which is %s"
                            .formatted(write.ids(), due.contains(write) ? "a step back" : "no state of this row"));
                }
                reached += ahead;
            }
        }
        List<Integer> last = emptied ? List.of() : lastIds(due);
        return lastIds(writes).equals(last)
                ? List.of()
                : List.of("the changelog ends with %s, but should with %s".formatted(lastIds(writes), last));
    }

    private static List<Integer> lastIds(List<Update> updates) {
        return updates.isEmpty() ? List.of() : updates.get(updates.size() - 1).ids();
    }

    private static List<String> differences(List<Update> due, List<Update> got) {
        for (int i = 0; i < Math.max(due.size(), got.size()); i++) {
            if (!show(due, i).equals(show(got, i))) {
                return List.of("update %d is %s, but should be %s".formatted(i, show(got, i), show(due, i)));
            }
        }
        return List.of();
    }

    private static String show(List<Update> updates, int index) {
        return index < updates.size() ? updates.get(index).ids().toString() : "absent";
    }

    /** An event may take effect again, but one of its updates must hold all that a run without faults has there. */
    private static List<String> losses(List<Update> due, List<Update> got) {
        Map<Integer, List<Update>> byCause = got.stream().collect(groupingBy(Update::cause));
        var losses = new ArrayList<String>();
        for (Update update : due) {
            List<List<Integer>> attempts = byCause.getOrDefault(update.cause(), List.of()).stream()
                    .map(Update::ids)
                    .toList();
            if (attempts.stream().noneMatch(ids -> ids.containsAll(update.ids()))) {
                losses.add("event %d gave %s, but should give all of %s"
                        .formatted(update.cause(), attempts, update.ids()));
            }
            byCause.remove(update.cause());
        }
        byCause.keySet().forEach(stray -> losses.add("event %d does not belong here".formatted(stray)));
        return losses;
    }
}
