package io.millrace.conformance.broker.upgrade;

import static io.millrace.conformance.broker.upgrade.Clients.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Jvm;
import io.millrace.broker.LocalBroker;
import io.millrace.broker.TemporaryDirectory;
import io.millrace.broker.Topics;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;

/** Runs the engine of this class path to each {@link Ending}, and packs the broker's data and the state directory. */
public final class Capture {
    /** Many commit intervals, so that what follows the last result has been committed too. */
    private static final long SETTLE_MS = 3_000;

    private final LocalBroker broker;
    private final Path state;
    private final Path scratch;
    private final List<Process> started = new ArrayList<>();

    private Capture(LocalBroker broker, Path state, Path scratch) {
        this.broker = broker;
        this.state = state;
        this.scratch = scratch;
    }

    /** Takes the file to write. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (var directory = TemporaryDirectory.create("millrace-capture-");
                var scratch = TemporaryDirectory.create("millrace-capture-");
                var broker = LocalBroker.fork(Archive.BROKER_SETTINGS, List.of("-XX:TieredStopAtLevel=1"))) {
            var capture = new Capture(broker, directory.path().resolve(Archive.STATE), scratch.path());
            try {
                for (Ending ending : Ending.values()) {
                    capture.run(ending);
                }
                // At once, while the broker still has the last transaction open and its member in the group.
                broker.process(1).kill();
            } finally {
                capture.started.forEach(Process::destroyForcibly);
            }
            broker.copyFilesTo(directory.path().resolve(Archive.BROKER));
            Archive.pack(directory.path(), Path.of(arguments[0]));
        }
    }

    private void run(Ending ending) throws IOException, InterruptedException {
        Stream.of(Application.EVENTS, Application.QUESTIONS, Application.ANSWERS, Application.OUTPUT, Application.LATE)
                .forEach(name -> broker.createTopic(ending.topic(name), Application.PARTITIONS));
        try (var clients = new Clients(broker.bootstrapServers(), ending)) {
            clients.send(Story.first());
            Process process = start(ending);
            eventually(() -> assertThat(clients.results()).isEqualTo(Story.afterFirst()));
            Thread.sleep(SETTLE_MS);
            close(process);

            clients.send(Story.second());
            process = start(ending);
            eventually(() -> assertThat(clients.results()).isEqualTo(Story.afterSecond()));
            Thread.sleep(SETTLE_MS);
            if (ending.killed && ending.exactlyOnce) {
                killInATransaction(process, clients, ending);
            } else {
                if (ending.killed) {
                    process.destroyForcibly().waitFor();
                } else {
                    close(process);
                }
                clients.send(Story.unfinished());
            }
            assertThat(clients.results()).isEqualTo(Story.afterSecond());
        }
    }

    private void killInATransaction(Process process, Clients clients, Ending ending) throws InterruptedException {
        List<String> output = List.of(ending.topic(Application.OUTPUT));
        var before = broker.topics().endOffsets(output);
        // The batch with the stall goes first, so that no commit comes between the partitions.
        clients.send(Story.unfinished().stream()
                .filter(input -> input.partition() == 0)
                .toList());
        eventually(() -> assertThat(broker.topics().endOffsets(output)).isNotEqualTo(before));
        process.destroyForcibly().waitFor();
        clients.send(Story.unfinished().stream()
                .filter(input -> input.partition() != 0)
                .toList());
        var open = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
        assertThat(Topics.await(broker.admin().listTransactions(open).all())).hasSize(1);
    }

    private Process start(Ending ending) throws IOException {
        Process process = Jvm.command(
                        // A killed process leaves the native library that it unpacked.
                        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + scratch),
                        System.getProperty("java.class.path"),
                        Application.class,
                        List.of(ending.name(), broker.bootstrapServers(), state.toString()))
                .redirectOutput(Redirect.INHERIT)
                .redirectError(Redirect.INHERIT)
                .start();
        started.add(process);
        return process;
    }

    private static void close(Process process) throws IOException, InterruptedException {
        process.getOutputStream().close();
        assertThat(process.waitFor()).as("exit code").isZero();
    }
}
