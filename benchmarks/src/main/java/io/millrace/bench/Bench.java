package io.millrace.bench;

import io.millrace.bench.data.Checksum;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.report.Results;
import io.millrace.bench.report.Run;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code ./bench}. */
@Command(
        name = "./bench",
        sortOptions = false,
        footer =
                "%nSee also the commands steady, latency, recovery, delay, queries, doors and assignor, as in './bench delay --help'."
                        + "%n'./bench stores' measures the memory tier with JMH, and -h lists its options.",
        description =
                "Runs one compiled application on Millrace and on Apache Kafka Streams (the peer), Kafka to Kafka,"
                        + " checks every result, and prints the rates.")
public final class Bench implements Callable<Integer> {
    static final long SPACING_MS = 1;

    private static final int WARM_UP_RECORDS = 500_000;
    private static final List<String> QUICK = List.of("map-filter", "count", "hopping", "session", "stream-join");

    @Parameters(
            paramLabel = "WORKLOAD",
            completionCandidates = WorkloadNames.class,
            description = "'all', or any of ${COMPLETION-CANDIDATES} (default: map-filter count).")
    List<String> names = List.of();

    @Option(
            names = "--quick",
            description = "One run of a tenth of the records, by default of the five workloads that the loop has.")
    boolean quick;

    @Option(
            names = "--records",
            paramLabel = "N",
            description = "Input records (usually 3 million; docs/reference/performance.md has each default).")
    @Nullable
    Integer records;

    @Option(names = "--runs", paramLabel = "N", description = "Runs per engine, taken in turn (default: 3).")
    @Nullable
    Integer runs;

    @Option(
            names = "--engines",
            split = ",",
            paramLabel = "ENGINE",
            description =
                    "Any of ${COMPLETION-CANDIDATES}. Each runs the workloads that it has (default: millrace,peer,tuned-peer,loop).")
    List<Engine> engines = List.of(Engine.MILLRACE, Engine.PEER, Engine.TUNED_PEER, Engine.LOOP);

    @Mixin
    Conditions conditions = new Conditions();

    @Option(
            names = "--results",
            paramLabel = "FILE",
            description = "A JSON file to add the runs to. The table, and the chart beside the file, show all that it"
                    + " has. With --runs 0 nothing is added.")
    @Nullable
    Path resultsFile;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the input (default: ${DEFAULT-VALUE}).")
    int seed = 1;

    @Option(
            names = {"-J", "--jvm-option"},
            paramLabel = "OPTION",
            description = "An option for each measured JVM, such as a profiler. May be repeated."
                    + " {workload}, {engine} and {run} are filled in.")
    List<String> jvmOptions = List.of();

    @Mixin
    HelpOption help = new HelpOption();

    static final class WorkloadNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Workloads.all().stream().map(Workload::name).iterator();
        }
    }

    public static void main(String[] arguments) {
        execute(new Bench(), arguments);
    }

    static void execute(Callable<Integer> command, String[] arguments) {
        System.exit(new CommandLine(command)
                .setExecutionExceptionHandler((error, commandLine, parsed) -> {
                    if (!(error instanceof BenchException)) {
                        throw error;
                    }
                    System.err.println(error.getMessage());
                    return CommandLine.ExitCode.SOFTWARE;
                })
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Workload> workloads = workloads();
        conditions.check();
        if (runs() < (resultsFile == null ? 1 : 0) || (records != null && records < 1)) {
            throw new BenchException("--runs and --records must be at least 1.");
        }
        var results = new Results(resultsFile == null ? freshResultsFile() : resultsFile);
        results.save(List.of());
        if (runs() > 0) {
            for (Workload workload : workloads) {
                checkThatItCanRun(workload);
            }
            System.out.printf(
                    "Java %s on %d cores, seed %d%n",
                    Runtime.version(), Runtime.getRuntime().availableProcessors(), seed);
            try (var cluster = new Cluster(conditions.partitions)) {
                var runner = new Runner(cluster, conditions, "trial", jvmOptions);
                warmUp(cluster);
                for (Workload workload : workloads) {
                    results.save(measure(workload, cluster, runner, results));
                }
            }
        }
        System.out.println();
        results.table().forEach(System.out::println);
        System.out.printf(
                "%nMedians, and their spreads. The result of each run that they cover equals that of a plain computation.%nChart: %s%n",
                results.chart());
        return CommandLine.ExitCode.OK;
    }

    private List<Workload> workloads() {
        List<String> usual = quick ? QUICK : List.of("map-filter", "count");
        return (names.isEmpty() ? usual : names)
                .stream().flatMap(name -> workloads(name).stream()).toList();
    }

    static List<Workload> workloads(String name) {
        if (name.equals("all")) {
            return Workloads.all();
        }
        return List.of(Workloads.named(name)
                .orElseThrow(() -> new BenchException("There is no workload '" + name + "'. See ./bench --help.")));
    }

    private int runs() {
        int usual = quick ? 1 : 3;
        return runs == null ? usual : runs;
    }

    private int records(Workload workload) {
        return records == null ? workload.defaultRecords() / (quick ? 10 : 1) : records;
    }

    private List<Engine> engines(Workload workload) {
        return engines.stream()
                .filter(engine -> engine.runs(workload.name(), records(workload)))
                .toList();
    }

    private static Path freshResultsFile() throws IOException {
        Path file = Path.of(System.getProperty("bench.target", "target"), "results.json");
        Files.deleteIfExists(file);
        return file;
    }

    private void checkThatItCanRun(Workload workload) throws IOException {
        if (engines(workload).isEmpty()) {
            throw new BenchException("None of %s runs %s. Name other engines.".formatted(engines, workload.name()));
        }
        // Input, changelog, local state and output.
        long neededBytes = 4L * records(workload) * conditions.shape(workload).valueBytes();
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        if (neededBytes > Files.getFileStore(temporary).getUsableSpace()) {
            throw new BenchException("%s may need %,d MB in %s, which has less. Lower --records."
                    .formatted(workload.name(), neededBytes >> 20, temporary));
        }
    }

    /** The broker compiles its own code during its first runs, which would slow whichever engine comes first. */
    private void warmUp(Cluster cluster) throws IOException, InterruptedException {
        var runner = new Runner(cluster, conditions, "warm-up", List.of());
        Workload workload = workloads("regroup").get(0);
        Feed feed = feed(workload, quick ? WARM_UP_RECORDS / 10 : WARM_UP_RECORDS, workload.shape());
        cluster.load(workload.input(feed));
        for (Engine engine : List.of(Engine.PEER, Engine.MILLRACE)) {
            runner.run(workload, feed, engine, 0);
        }
        cluster.unload();
    }

    private Feed feed(Workload workload, int size, Shape shape) {
        // On a whole minute, windows divide the records in the same way whenever the benchmark runs.
        long endMs = System.currentTimeMillis() / 60_000 * 60_000;
        return new Feed(seed, size, workload.rightShare(), SPACING_MS, endMs, shape);
    }

    private List<Run> measure(Workload workload, Cluster cluster, Runner runner, Results results)
            throws IOException, InterruptedException {
        String title = workload.name() + conditions.describe();
        int size = records(workload);
        System.out.printf("%n%s, %,d records%n", title, size);
        Feed feed = feed(workload, size, conditions.shape(workload));
        Checksum expected = workload.expected(feed);
        cluster.load(workload.input(feed));
        var measured = new ArrayList<Run>();
        for (int number = 1; number <= runs(); number++) {
            for (Engine engine : engines(workload)) {
                Trial trial = runner.run(workload, feed, engine, number);
                boolean right = trial.check(title, engine, expected);
                var run = new Run(title, size, engine, trial.usage());
                if (right) {
                    measured.add(run);
                } else {
                    results.drop(run);
                }
                System.out.printf(
                        "  %-13s %6.1f s %,9.0f records/s %7.2f us CPU/record; %,d output records, %,d internal ones and markers%s%n",
                        engine,
                        trial.usage().wallNanos() / 1e9,
                        run.recordsPerSecond(),
                        run.cpuMicrosPerRecord(),
                        trial.outputRecords(),
                        trial.internalRecords(),
                        right ? "" : "; WRONG RESULT, so the run is left out");
            }
        }
        cluster.unload();
        return measured;
    }
}
