package io.millrace.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.bench.workload.Ports;
import io.millrace.bench.workload.Workload;
import io.millrace.broker.TemporaryDirectory;
import io.millrace.broker.Topics;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;

/** The measured JVM: runs one workload to the end of its input, on whichever engine its class path holds. */
record Application(String workloadName, int records, String id, String bootstrapServers, Path directory) {
    private static final Duration CLOSE_WITHIN = Duration.ofMinutes(10);

    public static void main(String[] arguments) throws IOException, InterruptedException, ExecutionException {
        // A stalled engine's threads would otherwise keep this JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(1);
        });
        var application = new Application(
                arguments[0], Integer.parseInt(arguments[1]), arguments[2], arguments[3], Path.of(arguments[4]));
        application.endWithParent();
        Timing timing = application.run();
        new ObjectMapper().writeValue(application.timingFile().toFile(), timing);
        System.exit(0);
    }

    List<String> arguments() {
        return List.of(workloadName, Integer.toString(records), id, bootstrapServers, directory.toString());
    }

    Path timingFile() {
        return directory.resolve("timing.json");
    }

    private Timing run() throws InterruptedException, ExecutionException {
        Workload workload = Workload.named(workloadName).orElseThrow();
        var progress = new Progress(records);
        var builder = new StreamsBuilder();
        workload.build(new Ports(builder, input -> {
            progress.count(input);
            if (workload.repartitions()) {
                progress.commitAtTheEnd(input);
            }
        }));

        var settings = new Properties();
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, id);
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.resolve("state").toString());
        settings.putAll(workload.settings());
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("millrace."))
                .forEach(name -> settings.put(name, System.getProperty(name)));

        // The clock starts before the constructor, so that it does not matter which work an engine does there.
        long startCpuNanos = cpuNanos();
        long startNanos = System.nanoTime();
        var streams = new KafkaStreams(builder.build(), settings);
        streams.setUncaughtExceptionHandler(error -> {
            progress.fail(error);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
        progress.awaitInput();
        if (workload.repartitions()) {
            drainInternalTopics(progress);
        }
        if (!streams.close(CLOSE_WITHIN)) {
            throw new BenchException("The engine did not close within " + CLOSE_WITHIN.toMinutes() + " minutes.");
        }
        var timing = new Timing(System.nanoTime() - startNanos, cpuNanos() - startCpuNanos);
        progress.rethrowFailure();
        return timing;
    }

    private void drainInternalTopics(Progress progress) throws InterruptedException, ExecutionException {
        try (Admin admin = Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers))) {
            var topics = new Topics(admin);
            List<String> consumed = Cluster.topicsReadBy(id, topics);
            progress.await(() -> topics.uncommitted(id, consumed));
        }
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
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
