package io.millrace.bench;

import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A process that does a {@link Job}. Closing it, or a signal to this JVM, ends it and deletes the job's directory. */
final class MeasuredJvm implements AutoCloseable {
    private final Job job;
    private final Process process;
    private final Thread onSignal = new Thread(this::destroy);

    MeasuredJvm(Job job, String mainClass, String heap, List<String> options) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-XX:+ExitOnOutOfMemoryError",
                // RocksDB unpacks its library here, and a killed JVM would leave it behind.
                "-Djava.io.tmpdir=" + job.directory()));
        command.addAll(options);
        command.addAll(List.of("-cp", job.engine().classPath(), mainClass, job.argument()));
        this.job = job;
        process = new ProcessBuilder(command)
                .redirectOutput(Redirect.INHERIT)
                .redirectError(Redirect.INHERIT)
                .start();
        Runtime.getRuntime().addShutdownHook(onSignal);
    }

    Usage awaitUsage() throws IOException, InterruptedException {
        int exitCode = process.waitFor();
        if (exitCode != 0) {
            throw new BenchException("%s on %s ended with exit code %d. Its log, above, has the cause."
                    .formatted(job.workload(), job.engine(), exitCode));
        }
        return job.readUsage();
    }

    long cpuNanos() {
        return Usage.cpuNanosOf(process.toHandle());
    }

    /** The part of {@link #cpuNanos} that the JIT compiler's present threads have used. */
    long compilerNanos() throws IOException {
        long nanos = 0;
        try (var threads = Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
            for (Path thread : threads) {
                try {
                    if (Files.readString(thread.resolve("comm")).contains("CompilerThre")) {
                        nanos += Long.parseLong(
                                Files.readString(thread.resolve("schedstat")).replaceAll("(?s) .*", ""));
                    }
                } catch (NoSuchFileException ended) {
                    // It has ended since the list was read.
                }
            }
        }
        return nanos;
    }

    @Override
    public void close() {
        destroy();
        try {
            Runtime.getRuntime().removeShutdownHook(onSignal);
        } catch (IllegalStateException shuttingDown) {
            // The hook has nothing left to do.
        }
    }

    private synchronized void destroy() {
        process.destroyForcibly().onExit().join();
        new TemporaryDirectory(job.directory()).close();
    }
}
