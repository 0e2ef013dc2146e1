package io.millrace.console.page;

import io.millrace.console.page.Stack.Part;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Counts where threads were found.
 *
 * <p>A node's time goes by the tasks' own marks, which are exact. Its parts go by stacks, which name only the class of the
 * node's operator, and are taken a moment after the mark is read. So a stack counts for the marked node only if the two
 * fit, and a node with few such stacks goes by those of all nodes with its operator.
 */
final class Samples {
    private static final int ENOUGH_STACKS = 5;

    /** @param operator as a {@link Stack} gives it */
    record Mark(String node, String operator) {
        static final Mark OUTSIDE = new Mark("", Stack.NO_NODE);
    }

    private record Seen(Mark mark, Stack stack) {}

    private final Map<Mark, Integer> marks = new HashMap<>();
    private final Map<Seen, Integer> stacks = new HashMap<>();

    /** How often all threads were looked at. */
    int rounds;

    void add(Mark mark) {
        marks.merge(mark, 1, Integer::sum);
    }

    void add(Mark mark, Stack stack) {
        stacks.merge(new Seen(mark, stack), 1, Integer::sum);
    }

    void addAll(Samples other) {
        other.marks.forEach((mark, count) -> marks.merge(mark, count, Integer::sum));
        other.stacks.forEach((seen, count) -> stacks.merge(seen, count, Integer::sum));
        rounds += other.rounds;
    }

    List<Usage> usages() {
        return Usage.summed(marks.entrySet().stream()
                .map(mark -> usage(mark.getKey(), (double) mark.getValue() / rounds)));
    }

    private Usage usage(Mark mark, double threads) {
        Predicate<Seen> sameOperator = seen -> seen.stack().operator().equals(mark.operator());
        Predicate<Seen> own = seen -> seen.mark().equals(mark)
                && (sameOperator.test(seen)
                        || (seen.stack().operator().equals(Stack.ANY_NODE) && !mark.equals(Mark.OUTSIDE)));
        Predicate<Seen> counted =
                count(own) >= ENOUGH_STACKS && !mark.equals(Mark.OUTSIDE) ? own : own.or(sameOperator);
        int total = count(counted);
        Map<Part, Double> parts = new EnumMap<>(Part.class);
        Map<String, Integer> lines = new HashMap<>();
        stacks.forEach((seen, count) -> {
            if (total >= ENOUGH_STACKS && counted.test(seen)) {
                parts.merge(seen.stack().part(), threads * count / total, Double::sum);
            }
            if (own.test(seen) && !seen.stack().where().isEmpty()) {
                lines.merge(seen.stack().where(), count, Integer::sum);
            }
        });
        String where = lines.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .filter(line -> line.getValue() >= ENOUGH_STACKS)
                .map(Map.Entry::getKey)
                .orElse("");
        return new Usage(mark.node(), threads, parts, where);
    }

    private int count(Predicate<Seen> which) {
        return stacks.entrySet().stream()
                .filter(seen -> which.test(seen.getKey()))
                .mapToInt(Map.Entry::getValue)
                .sum();
    }
}
