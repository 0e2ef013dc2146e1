package io.millrace.bench.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.millrace.bench.Engine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The runs of all engines on the same workload, conditions and number of records. */
record Comparison(String workload, int records, Map<Engine, List<Run>> engines) {
    static List<Comparison> of(List<Run> runs) {
        var groups = runs.stream()
                .collect(groupingBy(run -> run.workload() + "/" + run.records(), LinkedHashMap::new, toList()));
        return groups.values().stream()
                .map(group -> new Comparison(
                        group.get(0).workload(),
                        group.get(0).records(),
                        group.stream().collect(groupingBy(Run::engine, TreeMap::new, toList()))))
                .toList();
    }

    Sample rate(Engine engine) {
        return Sample.of(engines.getOrDefault(engine, List.of()), Run::recordsPerSecond);
    }

    /** Of the median rates. Empty if there is nothing to compare. */
    String ratio(Engine engine, Engine baseline) {
        if (engine == baseline || !engines.containsKey(baseline)) {
            return "";
        }
        return String.format(
                Locale.ROOT, "%.2fx", rate(engine).median() / rate(baseline).median());
    }
}
