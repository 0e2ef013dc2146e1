package io.millrace.soak;

import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command line of {@code ./soak}. */
@Command(
        name = "./soak",
        sortOptions = false,
        description =
                "Runs an application in three processes on real brokers, kills and pauses both,"
                        + " deletes, corrupts and fills the application's disks, and checks every update against a plain computation.")
public final class SoakCommand implements Callable<Integer> {
    @Option(
            names = "--guarantee",
            paramLabel = "NAME",
            description =
                    "exactly_once_v2, at_least_once, or default, which leaves the setting unset (default: ${DEFAULT-VALUE}).")
    Guarantee guarantee = Guarantee.EXACTLY_ONCE_V2;

    @Option(
            names = "--brokers",
            paramLabel = "N",
            description = "1, or 3 or more, which keep three replicas of every topic (default: ${DEFAULT-VALUE}).")
    int brokers = 1;

    @Option(names = "--faults", paramLabel = "N", description = "How many faults (default: ${DEFAULT-VALUE}).")
    int faults = 50;

    @Option(
            names = "--kinds",
            split = ",",
            paramLabel = "KIND",
            description = "Which faults (default: all of ${COMPLETION-CANDIDATES}).")
    List<Fault.Kind> kinds = List.of(Fault.Kind.values());

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Draws the input and the faults (default: ${DEFAULT-VALUE}).")
    long seed = 1;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);

    public static void main(String[] arguments) {
        System.exit(new SoakCommand().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (faults < 0) {
            throw new ParameterException(commandLine, "--faults must not be negative.");
        }
        if (brokers < 1 || brokers == 2) {
            throw new ParameterException(commandLine, "--brokers must be 1, or at least 3.");
        }
        var logs = TemporaryDirectory.create("millrace-soak-logs-");
        System.out.printf(
                "%d faults under %s on %d %s, seed %d. Unless it passes, logs and the brokers' files stay in %s%n",
                faults, guarantee, brokers, brokers == 1 ? "broker" : "brokers", seed, logs.path());
        try {
            Soak.Outcome outcome = Soak.run(guarantee, brokers, seed, Fault.plan(seed, faults, kinds), logs.path());
            System.out.printf(
                    "Passed: %,d events gave %,d updates, with none lost and %,d repeated. %d rows end on an earlier update. %d processes stopped with an error about their disk.%n",
                    outcome.events(),
                    outcome.updates(),
                    outcome.repeatedUpdates(),
                    outcome.staleRows(),
                    outcome.stops());
        } catch (SoakFailure e) {
            System.out.printf("%nFailed: %s%n", e.getMessage());
            return CommandLine.ExitCode.SOFTWARE;
        }
        logs.close();
        return CommandLine.ExitCode.OK;
    }
}
