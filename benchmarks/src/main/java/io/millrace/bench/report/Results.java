package io.millrace.bench.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A JSON file of runs, and their chart beside it. */
public final class Results {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private final List<Run> runs = new ArrayList<>();

    /** Starts from the runs that the file already has. */
    public Results(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            Collections.addAll(runs, JSON.readValue(file.toFile(), Run[].class));
        }
    }

    /** Earlier runs of the same case give way, since they may be of other code. The table keeps its order. */
    public void save(List<Run> measured) throws IOException {
        List<Run> outdated = runs.stream()
                .filter(earlier -> measured.stream().anyMatch(run -> sameCase(run, earlier)))
                .toList();
        int place = outdated.isEmpty() ? runs.size() : runs.indexOf(outdated.get(0));
        runs.removeAll(outdated);
        runs.addAll(place, measured);
        Files.createDirectories(file.toAbsolutePath().getParent());
        JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), runs);
        Files.writeString(chart(), Chart.svg(Comparison.of(runs)));
    }

    /** Forgets an engine's earlier runs of a case, for the next {@link #save}. */
    public void drop(Run like) {
        runs.removeIf(earlier -> sameCase(like, earlier));
    }

    public Path chart() {
        return Path.of(file.toString().replaceFirst("(\\.json)?$", ".svg"));
    }

    public List<String> table() {
        return Table.lines(Comparison.of(runs));
    }

    private static boolean sameCase(Run one, Run other) {
        return one.workload().equals(other.workload())
                && one.records() == other.records()
                && one.engine() == other.engine();
    }
}
