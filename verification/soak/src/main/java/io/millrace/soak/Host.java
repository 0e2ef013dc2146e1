package io.millrace.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.millrace.broker.Jvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A state directory, the application process on it, and the supervisor that restarts that process. */
final class Host {
    /** Each store of each task may be found damaged once. More stops than that are a crash loop. */
    private static final int STOPS_PER_DISK_FAULT = 2 * Shop.PARTITIONS;

    final String name;
    final Path disk;
    private final Path log;
    private final ProcessBuilder command;
    private @Nullable Run run;
    private boolean retired;
    private int stopsExcused;
    private int stops;

    /** The log goes through a pipe, so that a limit on the process's files does not cut it off. */
    private static final class Run {
        final Process process;
        final Thread logger;
        volatile boolean running;
        volatile String failure = "";

        Run(Process process, Path log) {
            this.process = process;
            this.logger = new Thread(() -> copyLog(log));
        }

        private void copyLog(Path log) {
            try (BufferedReader in = process.inputReader(UTF_8);
                    var out = new PrintWriter(Files.newBufferedWriter(log, CREATE, APPEND), true)) {
                out.println("Process " + process.pid() + " starts.");
                for (String line = in.readLine(); line != null; line = in.readLine()) {
                    out.println(line);
                    if (line.equals(ShopProcess.RUNNING)) {
                        running = true;
                    } else if (line.startsWith(ShopProcess.FAILED) && failure.isEmpty()) {
                        failure = line;
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        int awaitEnd() throws InterruptedException {
            int exitCode = process.waitFor();
            logger.join();
            return exitCode;
        }
    }

    /** {@code directory} must hold RocksDB's native library, which a process with a full disk could not unpack. */
    Host(String name, Path directory, Path logs, String bootstrapServers, Guarantee guarantee) {
        this.name = name;
        this.disk = directory.resolve(name);
        this.log = logs.resolve(name + ".log");
        List<String> options = List.of(
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                // Starting JVMs is most of what a soak costs.
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "-XX:ErrorFile=" + logs.resolve(name + "-crash-%p.log"),
                "-Djava.library.path=" + directory,
                "-Djava.io.tmpdir=" + directory,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                // These two log every retry.
                "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients.NetworkClient=error",
                "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients.producer.internals.Sender=error",
                "-Dorg.slf4j.simpleLogger.log.io.millrace=info");
        this.command = Jvm.command(
                        options,
                        System.getProperty("java.class.path"),
                        ShopProcess.class,
                        List.of(bootstrapServers, guarantee.toString(), disk.toString()))
                .redirectErrorStream(true);
    }

    synchronized void start() throws IOException {
        if (retired) {
            throw new SoakFailure("The soak was interrupted.");
        }
        run = new Run(command.start(), log);
        run.logger.start();
    }

    boolean isAlive() {
        return run().process.isAlive();
    }

    /** Whether the present process has reached the state {@code RUNNING}. */
    boolean hasJoined() {
        return isAlive() && run().running;
    }

    /** How often a process has stopped by itself because of its disk. */
    int stops() {
        return stops;
    }

    void expectDiskErrors() {
        stopsExcused = STOPS_PER_DISK_FAULT;
    }

    void supervise() throws IOException, InterruptedException {
        if (!isAlive()) {
            judgeEnd(false);
            start();
        }
    }

    void kill() throws InterruptedException {
        boolean alive = isAlive();
        // Unlike the process's own method, the handle's leaves the pipe open for the rest of the log.
        run().process.toHandle().destroyForcibly();
        run().awaitEnd();
        if (!alive || !run().failure.isEmpty()) {
            judgeEnd(false);
        }
    }

    void close() throws IOException, InterruptedException {
        run().process.getOutputStream().close();
        if (!run().process.waitFor(2, TimeUnit.MINUTES)) {
            throw new SoakFailure("Process %s does not close.".formatted(name));
        }
        judgeEnd(true);
    }

    void signal(String signal) throws IOException, InterruptedException {
        control("kill", "-" + signal, Long.toString(run().process.pid()));
    }

    /** From now on, each write of this process to a file fails. */
    void fillDisk() throws IOException, InterruptedException {
        control("prlimit", "--fsize=0", "--pid=" + run().process.pid());
    }

    /** Ends the process for good. May be called from any thread. */
    synchronized void retire() {
        retired = true;
        if (run != null) {
            run.process.toHandle().destroyForcibly();
            run.process.onExit().join();
        }
    }

    private void judgeEnd(boolean asked) throws InterruptedException {
        int exitCode = run().awaitEnd();
        String failure = run().failure;
        if (asked && exitCode == 0 && failure.isEmpty()) {
            return;
        }
        if (stopsExcused == 0 || !failure.contains(disk.toString())) {
            throw new SoakFailure("Process %s ended with exit code %d, which no fault of its disk explains. %s"
                    .formatted(name, exitCode, failure));
        }
        stopsExcused--;
        stops++;
    }

    private void control(String... words) throws IOException, InterruptedException {
        // The id of a process that has ended may be another's by now.
        if (isAlive()) {
            Process tool = new ProcessBuilder(words).redirectErrorStream(true).start();
            String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
            if (tool.waitFor() != 0 && isAlive()) {
                throw new IOException(String.join(" ", words) + " failed: " + output);
            }
        }
    }

    private synchronized Run run() {
        if (run == null) {
            throw new IllegalStateException("Process " + name + " was never started.");
        }
        return run;
    }
}
