package io.millrace.bench.report;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** One figure over several runs. */
public record Sample(int runs, double lowest, double median, double highest) {
    public static <T> Sample of(List<T> runs, ToDoubleFunction<T> figure) {
        double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
        int size = sorted.length;
        return new Sample(size, sorted[0], (sorted[(size - 1) / 2] + sorted[size / 2]) / 2, sorted[size - 1]);
    }

    /** The median and, of several runs, the distance from the lowest to the highest as a share of it. */
    public String format(String number) {
        String text = String.format(Locale.ROOT, number, median);
        return runs == 1 || median == 0 ? text : text + " (" + Math.round(100 * (highest - lowest) / median) + "%)";
    }
}
