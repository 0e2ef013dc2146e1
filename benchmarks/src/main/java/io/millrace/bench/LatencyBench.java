package io.millrace.bench;

import io.millrace.bench.report.Sample;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command line of {@code ./bench latency}. */
@Command(
        name = "./bench latency",
        sortOptions = false,
        description = "Measures how long a record takes through repartitions into a count without a cache, under each"
                + " guarantee, what that asks of the broker, and then the CPU that the idle application uses.")
public final class LatencyBench implements Callable<Integer> {
    private static final String HEAP = "1g";
    private static final List<Column> COLUMNS = List.of(
            new Column("Median ms", "%.1f", Figures::medianMs),
            new Column("99% ms", "%.1f", Figures::p99Ms),
            new Column("Busy % of core", "%.1f", Figures::busyCpuPercent),
            new Column("Idle % of core", "%.1f", Figures::idleCpuPercent),
            new Column("Of that, the JIT", "%.1f", Figures::idleCompilerPercent),
            new Column("Transactions/s", "%.1f", figures -> figures.load().transactions()),
            new Column("Markers/s", "%,.0f", figures -> figures.load().markers()),
            new Column("Batches/s", "%,.0f", figures -> figures.load().batches()),
            new Column("KB/s", "%,.0f", figures -> figures.load().kilobytes()),
            new Column("Broker % of core", "%.1f", figures -> figures.load().cpuPercent()));

    @Option(
            names = "--guarantees",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Of default, which leaves the setting unset, at_least_once and exactly_once_v2 (default: all).")
    List<Guarantee> guarantees = List.of(Guarantee.values());

    @Option(
            names = "--engines",
            split = ",",
            paramLabel = "NAME",
            description = "Of millrace, no-watermarks, peer and tuned-peer (default: millrace,peer).")
    List<Engine> engines = List.of(Engine.MILLRACE, Engine.PEER);

    @Option(
            names = "--hops",
            paramLabel = "N",
            description = "Repartitions before the count (default: ${DEFAULT-VALUE}).")
    int hops = 1;

    @Option(names = "--partitions", paramLabel = "N", description = "Of each topic (default: ${DEFAULT-VALUE}).")
    int partitions = Cluster.PARTITIONS;

    @Option(names = "--rate", paramLabel = "N", description = "Records per second (default: ${DEFAULT-VALUE}).")
    int rate = 2_000;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "How long the warm-up, the traffic and the idle time each last (default: ${DEFAULT-VALUE}).")
    int seconds = 15;

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Runs per engine, taken in turn (default: ${DEFAULT-VALUE}).")
    int runs = 3;

    @Option(
            names = {"-J", "--jvm-option"},
            paramLabel = "OPTION",
            description = "An option for each measured JVM. May be repeated.")
    List<String> jvmOptions = List.of();

    @Mixin
    HelpOption help = new HelpOption();

    private record Figures(
            double medianMs,
            double p99Ms,
            double busyCpuPercent,
            double idleCpuPercent,
            double idleCompilerPercent,
            Load load) {}

    /** On the broker, for each second of the measured traffic. */
    private record Load(double transactions, double markers, double batches, double kilobytes, double cpuPercent) {}

    private record Column(String title, String format, ToDoubleFunction<Figures> figure) {}

    public static void main(String[] arguments) {
        Bench.execute(new LatencyBench(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rate < 1 || seconds < 1 || runs < 1 || partitions < 1 || hops < 0) {
            throw new BenchException(
                    "--rate, --seconds, --runs and --partitions must be at least 1, and --hops at least 0.");
        }
        if (engines.stream().anyMatch(engine -> !engine.isStreams())) {
            throw new BenchException("--engines takes millrace, no-watermarks, peer and tuned-peer.");
        }
        try (var cluster = new Cluster(partitions)) {
            printRow("Guarantee", "Engine", Column::title);
            System.out.println("|---|---|" + "--:|".repeat(COLUMNS.size()));
            for (Guarantee guarantee : guarantees.stream().distinct().toList()) {
                report(cluster, guarantee);
            }
        }
        System.out.printf(
                "%nMedians of the runs, and their spreads. Every record had one answer, with the right count.%n"
                        + "Markers, batches and bytes are those of the application's output, internal topics and offsets.%n"
                        + "The broker's CPU includes taking the input and serving the answers.%n");
        return CommandLine.ExitCode.OK;
    }

    /** The peer's default is at-least-once, which is not measured twice. */
    private List<Engine> enginesUnder(Guarantee guarantee) {
        boolean repeatsAnother = guarantee == Guarantee.DEFAULT && guarantees.contains(Guarantee.AT_LEAST_ONCE);
        return engines.stream()
                .distinct()
                .filter(engine -> engine.isMillrace() || !repeatsAnother)
                .toList();
    }

    private void report(Cluster cluster, Guarantee guarantee) throws IOException, InterruptedException {
        var results = new LinkedHashMap<Engine, List<Figures>>();
        for (int run = 1; run <= runs; run++) {
            for (Engine engine : enginesUnder(guarantee)) {
                String id = guarantee + "-" + engine + "-" + run;
                cluster.load(Stream.empty());
                cluster.createOutput();
                results.computeIfAbsent(engine, first -> new ArrayList<>())
                        .add(measure(cluster, guarantee, engine, id));
                cluster.deleteTraces(id);
                cluster.unload();
            }
        }
        results.forEach((engine, figures) -> printRow(
                guarantee.toString(),
                engine.toString(),
                column -> Sample.of(figures, column.figure()).format(column.format())));
    }

    private static void printRow(String guarantee, String engine, Function<Column, String> cell) {
        var row = new StringBuilder("| %-15s | %-13s |".formatted(guarantee, engine));
        for (Column column : COLUMNS) {
            String text = cell.apply(column);
            int width = Math.max(12, column.title().length());
            row.append(" ".repeat(1 + Math.max(0, width - text.length())))
                    .append(text)
                    .append(" |");
        }
        System.out.println(row);
    }

    private Figures measure(Cluster cluster, Guarantee guarantee, Engine engine, String id)
            throws IOException, InterruptedException {
        String servers = cluster.bootstrapServers();
        // A compiler's thread that ended would take its share of the CPU time with it.
        var options =
                new ArrayList<>(List.of("-XX:-UseDynamicNumberOfCompilerThreads", "-D" + Relay.HOPS + "=" + hops));
        options.addAll(jvmOptions);
        try (var directory = TemporaryDirectory.create("millrace-bench-");
                var jvm = new MeasuredJvm(
                        new Job(guarantee.name(), 0, engine, id, servers, directory.path(), null, 1, 1),
                        Relay.class.getName(),
                        HEAP,
                        options);
                var traffic = new Traffic(servers, rate, partitions, hops)) {
            // The first exchange waits out the start, and the second warms up.
            traffic.exchange(100);
            traffic.exchange(rate * seconds);
            BrokerLog logBefore = cluster.logOf(id);
            long brokerNanos = cluster.brokerCpuNanos();
            long startNanos = System.nanoTime();
            long beforeNanos = jvm.cpuNanos();
            double[] latenciesMs = traffic.exchange(rate * seconds);
            double busyCpuPercent = percentOfCore(jvm.cpuNanos() - beforeNanos);
            Load load = load(cluster, id, logBefore, brokerNanos, startNanos);
            Arrays.sort(latenciesMs);

            // The last commit is not idleness.
            TimeUnit.SECONDS.sleep(2);
            beforeNanos = jvm.cpuNanos();
            long compiledNanos = jvm.compilerNanos();
            TimeUnit.SECONDS.sleep(seconds);
            double idleCompilerPercent = percentOfCore(jvm.compilerNanos() - compiledNanos);
            double idleCpuPercent = percentOfCore(jvm.cpuNanos() - beforeNanos);
            // An engine that had died would also be idle.
            traffic.exchange(100);
            return new Figures(
                    latenciesMs[latenciesMs.length / 2],
                    latenciesMs[(int) (latenciesMs.length * 0.99)],
                    busyCpuPercent,
                    idleCpuPercent,
                    idleCompilerPercent,
                    load);
        }
    }

    private static Load load(Cluster cluster, String id, BrokerLog logBefore, long cpuBeforeNanos, long startNanos)
            throws IOException {
        long cpuNanos = cluster.brokerCpuNanos() - cpuBeforeNanos;
        double elapsedSeconds = (System.nanoTime() - startNanos) / 1e9;
        BrokerLog.Writes writes = cluster.logOf(id).since(logBefore);
        return new Load(
                writes.transactions() / elapsedSeconds,
                writes.markers() / elapsedSeconds,
                writes.batches() / elapsedSeconds,
                writes.bytes() / 1e3 / elapsedSeconds,
                cpuNanos / 1e7 / elapsedSeconds);
    }

    private double percentOfCore(long cpuNanos) {
        return cpuNanos / 1e7 / seconds;
    }
}
