package io.millrace.soak;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Holds the committed output against a plain computation on the input. */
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

    /** One line for each row whose updates break the guarantee. */
    static List<String> violations(Guarantee guarantee, List<Event> events, List<Update> output) {
        Map<String, List<Update>> expected = expected(events).stream().collect(groupingBy(Update::row));
        Map<String, List<Update>> actual = output.stream().collect(groupingBy(Update::row));
        var rows = new TreeSet<>(expected.keySet());
        rows.addAll(actual.keySet());
        var violations = new ArrayList<String>();
        for (String row : rows) {
            List<Update> due = expected.getOrDefault(row, List.of());
            List<Update> got = actual.getOrDefault(row, List.of());
            List<String> found = guarantee == Guarantee.EXACTLY_ONCE_V2 ? differences(due, got) : losses(due, got);
            found.stream().findFirst().ifPresent(first -> violations.add(row + ": " + first));
        }
        return violations;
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
