package io.millrace.bench;

import io.millrace.bench.data.Checksum;
import io.millrace.bench.data.Feed;
import io.millrace.bench.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The command line of {@code ./bench}. */
@Command(
        name = "./bench",
        sortOptions = false,
        footer = "%nSee also './bench recovery --help', './bench delay --help' and './bench assignor'.",
        description =
                "Runs one compiled application on Millrace and on Apache Kafka Streams (the peer), Kafka to Kafka,"
                        + " checks every result, and prints the rates.")
public final class Bench implements Callable<Integer> {
    private static final long SPACING_MS = 1;

    @Parameters(
            paramLabel = "WORKLOAD",
            completionCandidates = WorkloadNames.class,
            description = "'all', or any of ${COMPLETION-CANDIDATES} (default: map-filter count).")
    List<String> names = List.of("map-filter", "count");

    @Option(
            names = "--records",
            paramLabel = "N",
            description = "Input records (default: 3 million, or 1 million for slow workloads).")
    @Nullable
    Integer records;

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Runs per engine, taken in turn (default: ${DEFAULT-VALUE}).")
    int runs = 1;

    @Option(
            names = "--engines",
            split = ",",
            paramLabel = "ENGINE",
            description =
                    "Any of ${COMPLETION-CANDIDATES}. Ratios are to the last one (default: millrace,peer). Naming one twice shows the noise.")
    List<Engine> engines = List.of(Engine.MILLRACE, Engine.PEER);

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the input (default: ${DEFAULT-VALUE}).")
    int seed = 1;

    @Option(
            names = {"-J", "--jvm-option"},
            paramLabel = "OPTION",
            description = "An option for each measured JVM, such as a profiler. May be repeated."
                    + " {workload}, {engine} and {run} are filled in.")
    List<String> jvmOptions = List.of();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);

    static final class WorkloadNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Workload.all().stream().map(Workload::name).iterator();
        }
    }

    public static void main(String[] arguments) {
        System.exit(new Bench().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Workload> workloads =
                names.stream().flatMap(name -> workloads(name).stream()).toList();
        if (runs < 1 || (records != null && records < 1)) {
            throw new ParameterException(commandLine, "--runs and --records must be at least 1.");
        }
        System.out.printf(
                "Java %s on %d cores; heap %s, 1 thread, %d partitions, %,d keys, seed %d%n",
                Runtime.version(),
                Runtime.getRuntime().availableProcessors(),
                Runner.HEAP,
                Cluster.PARTITIONS,
                Feed.KEYS,
                seed);
        var report = new Report();
        try (var cluster = new Cluster()) {
            var runner = new Runner(cluster, jvmOptions);
            for (Workload workload : workloads) {
                int size = records == null ? workload.defaultRecords() : records;
                report.add(workload.name(), size, measure(workload, size, cluster, runner));
            }
        } catch (BenchException e) {
            System.err.println(e.getMessage());
            return CommandLine.ExitCode.SOFTWARE;
        }
        System.out.println();
        report.lines().forEach(System.out::println);
        System.out.printf("%nEvery run's result equals that of a plain computation.%n");
        return CommandLine.ExitCode.OK;
    }

    private List<Workload> workloads(String name) {
        if (name.equals("all")) {
            return Workload.all();
        }
        return List.of(Workload.named(name)
                .orElseThrow(() -> new ParameterException(commandLine, "There is no workload '" + name + "'.")));
    }

    private List<Series> measure(Workload workload, int size, Cluster cluster, Runner runner)
            throws IOException, InterruptedException {
        System.out.printf("%n%s, %,d records%n", workload.name(), size);
        // On a whole minute, windows divide the records in the same way whenever the benchmark runs.
        var feed =
                new Feed(seed, size, workload.rightShare(), SPACING_MS, System.currentTimeMillis() / 60_000 * 60_000);
        Checksum expected = workload.expected(feed);
        cluster.load(feed);
        List<Series> all = engines.stream()
                .map(engine -> new Series(engine, new ArrayList<>()))
                .toList();
        for (int run = 1; run <= runs; run++) {
            for (Series series : all) {
                Trial trial = runner.run(workload, size, series.engine(), run);
                trial.check(workload.name() + " on " + series.engine(), expected);
                series.trials().add(trial);
                System.out.printf(
                        "  %-8s %6.1f s %,9.0f records/s %7.2f us CPU/record; wrote %,d output and %,d internal records%n",
                        series.engine(),
                        trial.seconds(),
                        trial.recordsPerSecond(),
                        trial.cpuMicrosPerRecord(),
                        trial.outputRecords(),
                        trial.internalRecords());
            }
        }
        cluster.unload();
        return all;
    }
}
