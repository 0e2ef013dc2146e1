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
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command line of {@code ./bench latency}. */
@Command(
        name = "./bench latency",
        sortOptions = false,
        description = "Measures how long a record takes over two hops without a cache, under both guarantees,"
                + " and then the CPU that the application uses while it has nothing to do.")
public final class LatencyBench implements Callable<Integer> {
    private static final String HEAP = "1g";
    private static final String ROW = "| %-15s | %-8s | %12s | %12s | %14s | %14s | %16s |%n";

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
            double medianMs, double p99Ms, double busyCpuPercent, double idleCpuPercent, double idleCompilerPercent) {}

    public static void main(String[] arguments) {
        Bench.execute(new LatencyBench(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rate < 1 || seconds < 1 || runs < 1) {
            throw new BenchException("--rate, --seconds and --runs must be at least 1.");
        }
        try (var cluster = new Cluster(Cluster.PARTITIONS)) {
            System.out.printf(
                    ROW,
                    "Guarantee",
                    "Engine",
                    "Median ms",
                    "99% ms",
                    "Busy % of core",
                    "Idle % of core",
                    "Of that, the JIT");
            System.out.println("|---|---|--:|--:|--:|--:|--:|");
            report(cluster, StreamsConfig.AT_LEAST_ONCE);
            report(cluster, StreamsConfig.EXACTLY_ONCE_V2);
        }
        System.out.printf(
                "%nMedians of the runs, and their spreads. Every record had one answer, with the right count.%n");
        return CommandLine.ExitCode.OK;
    }

    private void report(Cluster cluster, String guarantee) throws IOException, InterruptedException {
        var engines = new LinkedHashMap<Engine, List<Figures>>();
        for (int run = 1; run <= runs; run++) {
            for (Engine engine : List.of(Engine.MILLRACE, Engine.PEER)) {
                String id = guarantee + "-" + engine + "-" + run;
                cluster.load(Stream.empty());
                cluster.createOutput();
                engines.computeIfAbsent(engine, first -> new ArrayList<>())
                        .add(measure(cluster.bootstrapServers(), guarantee, engine, id));
                cluster.deleteTraces(id);
                cluster.unload();
            }
        }
        engines.forEach((engine, figures) -> System.out.printf(
                ROW,
                guarantee,
                engine,
                Sample.of(figures, Figures::medianMs).format("%.1f"),
                Sample.of(figures, Figures::p99Ms).format("%.1f"),
                Sample.of(figures, Figures::busyCpuPercent).format("%.1f"),
                Sample.of(figures, Figures::idleCpuPercent).format("%.1f"),
                Sample.of(figures, Figures::idleCompilerPercent).format("%.1f")));
    }

    private Figures measure(String servers, String guarantee, Engine engine, String id)
            throws IOException, InterruptedException {
        // A compiler's thread that ended would take its share of the CPU time with it.
        var options = new ArrayList<>(List.of("-XX:-UseDynamicNumberOfCompilerThreads"));
        options.addAll(jvmOptions);
        try (var directory = TemporaryDirectory.create("millrace-bench-");
                var jvm = new MeasuredJvm(
                        new Job(guarantee, 0, engine, id, servers, directory.path(), null),
                        Relay.class.getName(),
                        HEAP,
                        options);
                var traffic = new Traffic(servers, rate)) {
            // The first exchange waits out the start, and the second warms up.
            traffic.exchange(100);
            traffic.exchange(rate * seconds);
            long beforeNanos = jvm.cpuNanos();
            double[] latenciesMs = traffic.exchange(rate * seconds);
            double busyCpuPercent = percentOfCore(jvm.cpuNanos() - beforeNanos);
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
                    idleCompilerPercent);
        }
    }

    private double percentOfCore(long cpuNanos) {
        return cpuNanos / 1e7 / seconds;
    }
}
