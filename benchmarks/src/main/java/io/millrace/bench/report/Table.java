package io.millrace.bench.report;

import io.millrace.bench.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The figures as a table in Markdown. */
final class Table {
    private static final String ROW = "| %-17s | %10s | %-13s | %16s | %13s | %15s | %12s | %7s | %8s |";

    private Table() {}

    static List<String> lines(List<Comparison> comparisons) {
        String head = ROW.formatted(
                "Workload",
                "Records",
                "Engine",
                "Records/s",
                "CPU us/record",
                "Alloc. B/record",
                "Peak RSS MB",
                "To peer",
                "To tuned");
        var lines = new ArrayList<>(List.of(head, "|---|--:|---|--:|--:|--:|--:|--:|--:|"));
        for (Comparison comparison : comparisons) {
            comparison
                    .engines()
                    .forEach((engine, runs) -> lines.add(ROW.formatted(
                            comparison.workload(),
                            String.format(Locale.ROOT, "%,d", comparison.records()),
                            engine,
                            comparison.rate(engine).format("%,.0f"),
                            Sample.of(runs, Run::cpuMicrosPerRecord).format("%.2f"),
                            Sample.of(runs, Run::allocatedBytesPerRecord).format("%,.0f"),
                            Sample.of(runs, Run::peakResidentMegabytes).format("%,.0f"),
                            comparison.ratio(engine, Engine.PEER),
                            comparison.ratio(engine, Engine.TUNED_PEER))));
        }
        return lines;
    }
}
