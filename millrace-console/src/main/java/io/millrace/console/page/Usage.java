package io.millrace.console.page;

import io.millrace.console.page.Stack.Part;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The time that processing threads spend in one node, without its children. The unit is one thread's whole time.
 *
 * @param node nothing for the time outside all nodes
 * @param parts add up to the whole, or are missing until a few stacks have been seen
 * @param where the line of the application's code that takes most, or nothing
 */
record Usage(String node, double threads, Map<Part, Double> parts, String where) {
    /** By node, the largest first. */
    static List<Usage> summed(Stream<Usage> usages) {
        return usages.collect(Collectors.toMap(Usage::node, usage -> usage, Usage::plus)).values().stream()
                .sorted(Comparator.comparingDouble(Usage::threads).reversed().thenComparing(Usage::node))
                .toList();
    }

    private Usage plus(Usage other) {
        Map<Part, Double> sum = new EnumMap<>(Part.class);
        sum.putAll(parts);
        other.parts.forEach((part, time) -> sum.merge(part, time, Double::sum));
        return new Usage(
                node, threads + other.threads, sum, of(Part.CODE) >= other.of(Part.CODE) ? where : other.where);
    }

    double of(Part part) {
        return parts.getOrDefault(part, 0.0);
    }
}
