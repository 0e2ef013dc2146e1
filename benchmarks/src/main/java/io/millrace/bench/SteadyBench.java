package io.millrace.bench;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.workload.Workload;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code ./bench steady}. */
@Command(
        name = "./bench steady",
        sortOptions = false,
        description =
                "Feeds a workload at a steady rate, checks its result, and prints what each record costs once it is warm.")
public final class SteadyBench implements Callable<Integer> {
    /** For the measured JVM to start and join its group. */
    private static final long LEAD_MS = 4_000;

    @Parameters(paramLabel = "WORKLOAD", description = "As for ./bench (default: orders-profile orders-rekey).")
    List<String> names = List.of("orders-profile", "orders-rekey");

    @Option(
            names = "--engines",
            split = ",",
            paramLabel = "NAME",
            description = "Of millrace, lossless, no-watermarks, peer and tuned-peer (default: millrace,peer).")
    List<Engine> engines = List.of(Engine.MILLRACE, Engine.PEER);

    @Option(names = "--rate", paramLabel = "N", description = "Records per second (default: ${DEFAULT-VALUE}).")
    int rate = 10_000;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description =
                    "How long the warm-up and the measurement each last. The peer commits every 30 s, so take a multiple (default: ${DEFAULT-VALUE}).")
    int seconds = 30;

    @Option(
            names = {"-J", "--jvm-option"},
            paramLabel = "OPTION",
            description = "An option for each measured JVM. May be repeated.")
    List<String> jvmOptions = List.of();

    @Mixin
    Conditions conditions = new Conditions();

    @Mixin
    HelpOption help = new HelpOption();

    private record Reading(long cpuNanos, long compilerNanos, long brokerNanos, BrokerLog log) {}

    public static void main(String[] arguments) {
        Bench.execute(new SteadyBench(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        conditions.check();
        if (rate < 1 || seconds < 1 || !engines.stream().allMatch(Engine::isStreams)) {
            throw new BenchException(
                    "--rate and --seconds must be at least 1, and --engines takes millrace, lossless, no-watermarks, peer and tuned-peer.");
        }
        List<Workload> workloads =
                names.stream().flatMap(name -> Bench.workloads(name).stream()).toList();
        System.out.println(
                "| Workload | Engine | CPU µs/record | Of that, the JIT | Broker CPU µs/record | Bytes written/record | Peak resident MB |");
        System.out.println("|---|---|--:|--:|--:|--:|--:|");
        try (var cluster = new Cluster(conditions.partitions)) {
            int trials = 0;
            for (Workload workload : workloads) {
                for (Engine engine : engines) {
                    String id = "steady" + ++trials;
                    cluster.load(Stream.empty());
                    cluster.createOutput();
                    measure(cluster, workload, engine, id);
                    cluster.deleteTraces(id);
                    cluster.unload();
                }
            }
        }
        System.out.printf(
                "%nBytes are those of the output, the internal topics and the offsets. The broker's CPU includes taking the input.%n");
        return CommandLine.ExitCode.OK;
    }

    private void measure(Cluster cluster, Workload workload, Engine engine, String id)
            throws IOException, InterruptedException {
        // The input goes on for a moment after the second reading, so that the application is still there.
        int records = rate * (2 * seconds + 2);
        long startMs = System.currentTimeMillis() + LEAD_MS;
        var feed = new Feed(
                1,
                records,
                workload.rightShare(),
                1e3 / rate,
                startMs + records * 1_000L / rate,
                conditions.shape(workload));
        // A compiler's thread that ended would take its share of the CPU time with it.
        var options = new ArrayList<>(List.of("-XX:-UseDynamicNumberOfCompilerThreads"));
        options.addAll(jvmOptions);
        try (var directory = TemporaryDirectory.create("millrace-bench-");
                var jvm = new MeasuredJvm(
                        conditions.job(workload, records, engine, id, cluster, directory.path()),
                        engine.mainClass(),
                        conditions.heap(workload),
                        options)) {
            var sending = CompletableFuture.runAsync(() -> cluster.sendLive(workload.input(feed)));
            Reading before = readAt(startMs + seconds * 1_000L, cluster, jvm, id);
            Reading after = readAt(startMs + seconds * 2_000L, cluster, jvm, id);
            sending.join();
            Usage usage = jvm.awaitUsage();
            Tally result = workload.newTally();
            long outputRecords = cluster.readOutput(result);
            boolean right = new Trial(
                            usage,
                            cluster.uncommitted(id),
                            result.checksum(),
                            outputRecords,
                            cluster.internalRecords(id))
                    .check(workload.name(), engine, workload.expected(feed));
            double measured = (double) rate * seconds;
            System.out.printf(
                    "| %s | %s%s | %.1f | %.1f | %.1f | %,.0f | %,d |%n",
                    workload.name(),
                    engine,
                    right ? "" : ", WRONG RESULT",
                    (after.cpuNanos - before.cpuNanos) / 1e3 / measured,
                    (after.compilerNanos - before.compilerNanos) / 1e3 / measured,
                    (after.brokerNanos - before.brokerNanos) / 1e3 / measured,
                    after.log.since(before.log).bytes() / measured,
                    usage.peakResidentBytes() >> 20);
        }
    }

    private static Reading readAt(long timeMs, Cluster cluster, MeasuredJvm jvm, String id)
            throws IOException, InterruptedException {
        TimeUnit.MILLISECONDS.sleep(timeMs - System.currentTimeMillis());
        return new Reading(jvm.cpuNanos(), jvm.compilerNanos(), cluster.brokerCpuNanos(), cluster.logOf(id));
    }
}
