package io.millrace.examples;

import io.millrace.examples.flights.FlightsDemo;
import io.millrace.examples.flights.Timetable;
import io.millrace.examples.orders.OrdersDemo;
import io.millrace.examples.shop.ShopDemo;
import io.millrace.examples.support.DemoException;
import io.millrace.examples.support.Stage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** Runs the shop, or the example that is named. */
@Command(name = "./demo", description = "Runs a shop on generated live events, and shows its results as they change.")
public final class Demo implements Runnable {
    private static final int INTERRUPTED = 130;
    private static final int DEFAULT_SECONDS = 30;
    private static final int MAX_PORT = 65_535;

    @Option(
            names = "--seconds",
            description =
                    "How long the shop is open (default: " + DEFAULT_SECONDS + ", or with a console until Ctrl-C).")
    @Nullable
    Integer seconds;

    @Option(
            names = "--console-port",
            paramLabel = "PORT",
            scope = ScopeType.INHERIT,
            description = "Serve the console on this loopback port, or with 0 on a free one, and keep running.")
    @Nullable
    Integer consolePort;

    @Option(
            names = "--bootstrap-servers",
            paramLabel = "HOST:PORT",
            scope = ScopeType.INHERIT,
            description =
                    "Use this cluster instead of an embedded broker. The run makes its own topics and deletes them.")
    @Nullable
    String bootstrapServers;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setExecutionExceptionHandler(Demo::report);

    public static void main(String[] arguments) {
        System.exit(new Demo().commandLine().execute(arguments));
    }

    CommandLine commandLine() {
        return commandLine;
    }

    @Override
    public void run() {
        if (seconds != null && seconds < 1) {
            throw new ParameterException(commandLine, "--seconds must be at least 1, but is " + seconds + ".");
        }
        try (var stage = open("shop")) {
            var shop = new ShopDemo(stage, commandLine.getOut());
            if (seconds == null && consolePort != null) {
                shop.stayOpen();
            } else {
                shop.run(seconds == null ? DEFAULT_SECONDS : seconds);
            }
        }
    }

    private Stage open(String name) {
        if (consolePort != null && (consolePort < 0 || consolePort > MAX_PORT)) {
            throw new ParameterException(
                    commandLine, "--console-port must be from 0 to " + MAX_PORT + ", but is " + consolePort + ".");
        }
        Stage stage = Stage.open(name, bootstrapServers);
        if (consolePort != null) {
            stage.withConsole(consolePort, address -> commandLine.getOut().printf("The console is at %s/%n", address));
        }
        return stage;
    }

    @Command(name = "flights", description = "Replays recorded flights, and counts them by airport, state and day.")
    void flights(
            @Parameters(paramLabel = "FLIGHTS.json", description = "An array of objects with date, origin and delay.")
                    Path flights,
            @Parameters(paramLabel = "AIRPORTS.csv", description = "A table with the columns iata, name and state.")
                    Path airports) {
        Timetable timetable = Timetable.read(flights, airports);
        try (var stage = open("flights")) {
            new FlightsDemo(stage, commandLine.getOut()).run(timetable);
            keepConsoleUp(stage);
        }
    }

    @Command(name = "orders", description = "Runs an order service with slow calls, timers, expiry and duplicates.")
    void orders() throws IOException {
        try (var stage = open("orders")) {
            new OrdersDemo(stage, commandLine.getOut()).run();
            keepConsoleUp(stage);
        }
    }

    private void keepConsoleUp(Stage stage) {
        if (consolePort != null) {
            commandLine.getOut().printf("%nThe console stays up. Ctrl-C ends it.%n");
            stage.waitUntil(() -> false);
        }
    }

    private static int report(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (failure instanceof CancellationException) {
            return INTERRUPTED;
        } else if (failure instanceof DemoException || failure instanceof ConfigException) {
            command.getErr().println(failure.getMessage());
        } else if (failure instanceof KafkaException) {
            command.getErr().printf("Kafka failed: %s%nCheck the cluster, then run the demo again.%n", failure);
        } else {
            throw failure;
        }
        return CommandLine.ExitCode.SOFTWARE;
    }
}
