package io.millrace.bench.recovery;

import io.millrace.bench.BenchException;
import io.millrace.bench.HelpOption;
import io.millrace.broker.LocalBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The command line of {@code ./bench recovery}. */
@Command(
        name = "./bench recovery",
        sortOptions = false,
        description = "Measures how long output stops when an instance crashes, closes or joins, on Millrace and on"
                + " Apache Kafka Streams (the peer), and checks every result.")
public final class RecoveryBench implements Callable<Integer> {
    @Parameters(paramLabel = "SCENARIO", description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
    List<Scenario> scenarios = List.of(Scenario.values());

    @Option(
            names = "--engines",
            split = ",",
            paramLabel = "ENGINE",
            description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
    List<Contender> contenders = List.of(Contender.values());

    @Option(
            names = "--keys",
            paramLabel = "N",
            description = "Keys in the state at a crash (default: ${DEFAULT-VALUE}). The other scenarios have at most "
                    + RecoveryTrial.SMALL_STATE_KEYS + ".")
    int keys = 2_000_000;

    @Option(
            names = "--limit",
            paramLabel = "SECONDS",
            description = "The longest wait for a recovery (default: ${DEFAULT-VALUE}).")
    int limitSeconds = 180;

    @Mixin
    HelpOption help = new HelpOption();

    private final CommandLine commandLine = new CommandLine(this);
    private final Map<RecoveryTrial, String> figures = new ConcurrentHashMap<>();

    public static void main(String[] arguments) {
        System.exit(new RecoveryBench().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (keys < Deployment.PARTITIONS || limitSeconds < 1) {
            throw new ParameterException(
                    commandLine, "--keys must be at least " + Deployment.PARTITIONS + ", and --limit at least 1.");
        }
        System.out.printf(
                "Java %s on %d cores; heap %s, 1 thread, %d partitions; %,d keys at a crash, else %,d%n%n",
                Runtime.version(),
                Runtime.getRuntime().availableProcessors(),
                Deployment.HEAP,
                Deployment.PARTITIONS,
                keys,
                Math.min(keys, RecoveryTrial.SMALL_STATE_KEYS));
        List<RecoveryTrial> trials = scenarios.stream()
                .distinct()
                .flatMap(scenario -> contenders.stream()
                        .distinct()
                        .map(contender ->
                                new RecoveryTrial(scenario, contender, keys, Duration.ofSeconds(limitSeconds))))
                .toList();
        try (LocalBroker broker = LocalBroker.fork()) {
            var threads = new ArrayList<Thread>();
            for (RecoveryTrial trial :
                    trials.stream().sorted(longestWaitFirst()).toList()) {
                var thread = new Thread(() -> run(trial, broker));
                threads.add(thread);
                thread.start();
                trial.awaitQuiet();
            }
            for (Thread thread : threads) {
                thread.join();
            }
        }
        System.out.println();
        trials.forEach(trial -> System.out.println(line(trial, figures.getOrDefault(trial, "failed"))));
        if (figures.size() < trials.size()) {
            return CommandLine.ExitCode.SOFTWARE;
        }
        System.out.printf("%nEvery answer had the right count.%n");
        return CommandLine.ExitCode.OK;
    }

    /** Long waits thus pass behind the other trials, and most are over before the crashes, which need the machine. */
    private static Comparator<RecoveryTrial> longestWaitFirst() {
        return Comparator.comparing((RecoveryTrial trial) -> trial.scenario)
                .thenComparing(trial -> trial.contender == Contender.PEER)
                .thenComparing(trial -> trial.contender)
                .reversed();
    }

    private void run(RecoveryTrial trial, LocalBroker broker) {
        try {
            String result = trial.run(broker);
            figures.put(trial, result);
            System.out.println("  " + line(trial, result));
        } catch (BenchException | IOException e) {
            System.err.println("  " + line(trial, "failed: " + e.getMessage()));
        }
    }

    private static String line(RecoveryTrial trial, String text) {
        return "%-14s %-11s %s".formatted(trial.scenario, trial.contender, text);
    }
}
