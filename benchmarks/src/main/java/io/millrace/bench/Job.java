package io.millrace.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a measured JVM is to do.
 *
 * @param directory its own, for state and for the files through which it talks to its parent
 * @param stateMegabytes the memory for state, or null for the engine's default
 * @param threads of each instance
 * @param instances all in the one JVM, each with a directory and clients of its own
 */
public record Job(
        String workload,
        int records,
        Engine engine,
        String id,
        String bootstrapServers,
        Path directory,
        @Nullable Integer stateMegabytes,
        int threads,
        int instances) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Begins a measured JVM's main method. From here on, the JVM ends if that method fails or the parent ends. */
    public static Job accept(String[] arguments) throws IOException {
        // A stalled engine's threads would otherwise keep this JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(1);
        });
        Job job = JSON.readValue(arguments[0], Job.class);
        job.endWithParent();
        return job;
    }

    /** Hands the figures to the parent, and ends this JVM. */
    public void finish(Usage usage) throws IOException {
        JSON.writeValue(usageFile().toFile(), usage);
        System.exit(0);
    }

    String argument() throws IOException {
        return JSON.writeValueAsString(this);
    }

    Usage readUsage() throws IOException {
        return JSON.readValue(usageFile().toFile(), Usage.class);
    }

    private Path usageFile() {
        return directory.resolve("usage.json");
    }

    // The parent never writes, so standard input ends only when the parent has.
    private void endWithParent() {
        var watcher = new Thread(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
                new TemporaryDirectory(directory).close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                Runtime.getRuntime().halt(1);
            }
        });
        watcher.setDaemon(true);
        watcher.start();
    }
}
