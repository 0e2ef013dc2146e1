package io.millrace.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** All trials of one workload on one engine. */
record Series(Engine engine, List<Trial> trials) {
    double median(ToDoubleFunction<Trial> figure) {
        double[] sorted = sorted(figure);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** The distance from the lowest to the highest, as a share of the median. */
    double spread(ToDoubleFunction<Trial> figure) {
        double[] sorted = sorted(figure);
        return (sorted[sorted.length - 1] - sorted[0]) / median(figure);
    }

    private double[] sorted(ToDoubleFunction<Trial> figure) {
        return trials.stream().mapToDouble(figure).sorted().toArray();
    }
}
