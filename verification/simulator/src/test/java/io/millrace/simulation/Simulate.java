package io.millrace.simulation;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command that runs a range of seeds. */
@Command(name = "simulate", mixinStandardHelpOptions = true, description = "Runs the runtime through simulated faults.")
public final class Simulate implements Callable<Integer> {
    private static final int PROGRESS_SEEDS = 1_000;

    @Option(names = "--seeds", paramLabel = "FROM..TO", description = "Seeds up to but without TO, or one seed.")
    String seeds = "0..1000";

    @Option(names = "--storage", description = "In place of the one that each seed draws: ${COMPLETION-CANDIDATES}.")
    Setup.Storage storage;

    @Option(names = "--event-time", description = "Run generated topologies with windows and joins over several hops.")
    boolean eventTime;

    @Option(
            names = "--operators",
            description = "Run asynchronous calls, timers, expiry and the removal of duplicates.")
    boolean operators;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting for every seed.")
    Map<String, String> settings = new TreeMap<>();

    @Option(names = "--trace", description = "Print the whole trace of each seed.")
    boolean trace;

    @Option(names = "--show", paramLabel = "N", description = "Print the end of the trace for the first N failures.")
    int shown = 1;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Simulate()).execute(arguments));
    }

    @Override
    public Integer call() {
        String[] bounds = seeds.split("\\.\\.", 2);
        long from = Long.parseLong(bounds[0]);
        long to = bounds.length == 1 ? from + 1 : Long.parseLong(bounds[1]);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Map<String, Integer> tally = new TreeMap<>();
        int failures = 0;
        for (long seed = from; seed < to; seed++) {
            Simulation.Result result = eventTime
                    ? Simulation.runInEventTime(seed, this::adjust, Seams.UNTOUCHED)
                    : operators
                            ? OperatorScript.run(seed, this::adjust, Seams.UNTOUCHED)
                            : Simulation.run(seed, this::adjust, Seams.UNTOUCHED);
            result.tally().forEach((what, count) -> tally.merge(what, count, Integer::sum));
            if ((seed - from + 1) % PROGRESS_SEEDS == 0) {
                System.out.printf(
                        "Up to seed %d after %d s.%n",
                        seed, TimeUnit.NANOSECONDS.toSeconds(threads.getCurrentThreadCpuTime()));
            }
            failures += result.failure().isPresent() ? 1 : 0;
            if (trace) {
                System.out.println(result.report(Integer.MAX_VALUE));
            } else if (result.failure().isPresent()) {
                String report = result.report(Simulation.SHOWN_LINES);
                System.out.println(
                        failures <= shown ? report : report.lines().findFirst().orElseThrow());
            }
        }
        tally.forEach((what, count) -> System.out.printf("%9d %s%n", count, what));
        System.out.printf(
                "%d of %d seeds failed, in %d s of processor time.%n",
                failures, to - from, TimeUnit.NANOSECONDS.toSeconds(threads.getCurrentThreadCpuTime()));
        return failures == 0 ? 0 : 1;
    }

    private Setup adjust(Setup drawn) {
        return (storage == null ? drawn : drawn.with(storage)).with(Map.<String, Object>copyOf(settings));
    }
}
