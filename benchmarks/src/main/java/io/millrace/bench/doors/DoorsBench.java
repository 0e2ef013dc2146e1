package io.millrace.bench.doors;

import io.millrace.bench.BenchException;
import io.millrace.bench.Engine;
import io.millrace.bench.HelpOption;
import io.millrace.broker.Jvm;
import io.millrace.broker.LocalBroker;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code ./bench doors}. */
@Command(
        name = "./bench doors",
        sortOptions = false,
        description = "Times queries, global tables, triggers, the test driver and a start on Millrace and on Kafka"
                + " Streams, each in a fresh JVM. Checks that their answers are the same.")
public final class DoorsBench implements Callable<Integer> {
    private static final String ROW = "| %-8s | %-5s | %-24s | %12s | %12s | %7s | %12s | %12s | %7s |%n";

    @Parameters(paramLabel = "DOOR", description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
    Set<Door> doors = EnumSet.allOf(Door.class);

    @Option(
            names = "--sizes",
            split = ",",
            paramLabel = "SIZE",
            description = "Any of ${COMPLETION-CANDIDATES} (default: both).")
    Set<Size> sizes = EnumSet.allOf(Size.class);

    @Option(
            names = "--millis",
            paramLabel = "N",
            description = "How long a repeated operation is warmed up, and then timed (default: ${DEFAULT-VALUE}).")
    int millis = 600;

    @Option(names = "-J", paramLabel = "OPTION", description = "For the measured JVMs. {engine} stands for its name.")
    List<String> jvmOptions = new ArrayList<>();

    @Mixin
    HelpOption help = new HelpOption();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new DoorsBench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        System.out.printf(
                "Java %s on %d cores, shared with the broker. Times are in microseconds for one operation.%n%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors());
        try (LocalBroker broker = LocalBroker.fork()) {
            sizes.forEach(size -> size.load(broker));
            System.out.printf(
                    ROW, "Door", "Size", "Operation", "Millrace", "Peer", "Faster", "Millrace CPU", "Peer CPU", "Less");
            System.out.println("|---|---|---|--:|--:|--:|--:|--:|--:|");
            for (Door door : doors) {
                for (Size size : sizes) {
                    List<Timing> peers = visit(door, size, Engine.PEER, broker);
                    List<Timing> ours = visit(door, size, Engine.MILLRACE, broker);
                    Timing.requireSameAnswers(ours, peers);
                    for (int i = 0; i < ours.size(); i++) {
                        print(door, size, ours.get(i), peers.get(i));
                    }
                }
            }
        } catch (BenchException e) {
            System.err.println(e.getMessage());
            return CommandLine.ExitCode.SOFTWARE;
        }
        System.out.printf("%nBoth engines gave the same answers.%n");
        return CommandLine.ExitCode.OK;
    }

    private List<Timing> visit(Door door, Size size, Engine engine, LocalBroker broker)
            throws IOException, InterruptedException {
        try (var directory = TemporaryDirectory.create("millrace-doors-")) {
            // RocksDB unpacks its library among the temporary files.
            var options = new ArrayList<>(List.of("-Xmx512m", "-Djava.io.tmpdir=" + directory.path()));
            jvmOptions.forEach(option -> options.add(option.replace("{engine}", engine.toString())));
            List<String> arguments = List.of(
                    door.name(),
                    size.name(),
                    engine.name(),
                    broker.bootstrapServers(),
                    directory.path().toString(),
                    Integer.toString(millis));
            int exitCode = Jvm.command(options, engine.classPath(), Visit.class, arguments)
                    .inheritIO()
                    .start()
                    .waitFor();
            if (exitCode != 0) {
                throw new BenchException(
                        "The %s size of %s failed on %s. Its log, above, has the cause.".formatted(size, door, engine));
            }
            return Files.readAllLines(directory.path().resolve(Visit.TIMINGS)).stream()
                    .map(Timing::parse)
                    .toList();
        }
    }

    private static void print(Door door, Size size, Timing ours, Timing peers) {
        System.out.printf(
                ROW,
                door,
                size,
                ours.operation(),
                figure(ours.wallMicros()),
                figure(peers.wallMicros()),
                figure(peers.wallMicros() / ours.wallMicros()),
                figure(ours.cpuMicros()),
                figure(peers.cpuMicros()),
                figure(peers.cpuMicros() / ours.cpuMicros()));
    }

    private static String figure(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
    }
}
