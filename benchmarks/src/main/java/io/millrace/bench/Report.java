package io.millrace.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The closing table, in Markdown. */
final class Report {
    private static final String ROW = "| %-17s | %9s | %-8s | %9s | %6s | %13s | %6s |";

    private final List<String> lines = new ArrayList<>(List.of(
            ROW.formatted("Workload", "Records", "Engine", "Records/s", "Spread", "CPU us/record", "Ratio"),
            "|-------------------|----------:|----------|----------:|-------:|--------------:|-------:|"));

    /** Each rate is also given as a multiple of the last engine's. */
    void add(String workload, int records, List<Series> engines) {
        Series baseline = engines.get(engines.size() - 1);
        for (int index = 0; index < engines.size(); index++) {
            Series series = engines.get(index);
            double rate = series.median(Trial::recordsPerSecond);
            lines.add(ROW.formatted(
                    workload,
                    number("%,.0f", records),
                    series.engine(),
                    number("%,.0f", rate),
                    series.trials().size() > 1 ? number("%.0f%%", 100 * series.spread(Trial::recordsPerSecond)) : "",
                    number("%.2f", series.median(Trial::cpuMicrosPerRecord)),
                    index < engines.size() - 1
                            ? number("%.2fx", rate / baseline.median(Trial::recordsPerSecond))
                            : ""));
        }
    }

    List<String> lines() {
        return List.copyOf(lines);
    }

    private static String number(String format, double value) {
        return String.format(Locale.ROOT, format, value);
    }
}
