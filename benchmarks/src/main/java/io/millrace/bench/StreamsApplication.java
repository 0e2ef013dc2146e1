package io.millrace.bench;

import io.millrace.bench.workload.Ports;
import io.millrace.bench.workload.Restore;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import io.millrace.broker.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;

/** The measured JVM: runs one workload to the end of its input, on whichever engine its class path holds. */
final class StreamsApplication {
    private static final Duration CLOSE_WITHIN = Duration.ofMinutes(10);

    private final Job job;
    private final Workload workload;
    private final Progress progress;
    private final StreamsBuilder builder = new StreamsBuilder();

    private StreamsApplication(Job job) {
        this.job = job;
        workload = Workloads.named(job.workload()).orElseThrow();
        progress = new Progress(job.records());
        var ports = new Ports(builder, input -> {
            progress.count(input);
            if (workload.repartitions()) {
                progress.commitAtTheEnd(input);
            }
        });
        if (job.engine().isMillrace()) {
            workload.buildForMillrace(ports);
        } else {
            workload.build(ports);
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException, ExecutionException {
        Job job = Job.accept(arguments);
        System.setProperty(Ports.LOSSLESS, Boolean.toString(job.engine() == Engine.LOSSLESS));
        var application = new StreamsApplication(job);
        job.finish(application.workload instanceof Restore ? application.restore() : application.process());
    }

    private Usage process() throws InterruptedException, ExecutionException {
        // The clock starts before the constructor, so that it does not matter which work an engine does there.
        Usage start = Usage.now();
        List<KafkaStreams> instances =
                IntStream.range(0, job.instances()).mapToObj(this::create).toList();
        instances.forEach(KafkaStreams::start);
        progress.awaitInput();
        if (workload.repartitions()) {
            drainInternalTopics();
        }
        progress.await(() -> workload.owed(job.records(), Bench.SPACING_MS));
        instances.parallelStream().forEach(this::close);
        return Usage.since(start);
    }

    private Usage restore() throws InterruptedException, ExecutionException {
        Usage start = Usage.now();
        KafkaStreams streams = create(0);
        progress.startAndAwaitRunning(streams);
        Usage usage = Usage.since(start);
        Restore.copyStoreToOutput(streams, job.bootstrapServers());
        close(streams);
        return usage;
    }

    private KafkaStreams create(int instance) {
        Properties settings = StreamsSettings.of(job, workload.settings());
        settings.put(
                StreamsConfig.STATE_DIR_CONFIG,
                job.directory().resolve("state" + instance).toString());
        var streams = new KafkaStreams(builder.build(), settings);
        streams.setUncaughtExceptionHandler(error -> {
            progress.fail(error);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        return streams;
    }

    private void close(KafkaStreams streams) {
        if (!streams.close(CLOSE_WITHIN)) {
            throw new BenchException("The engine did not close within " + CLOSE_WITHIN.toMinutes() + " minutes.");
        }
        progress.rethrowFailure();
    }

    private void drainInternalTopics() throws InterruptedException, ExecutionException {
        try (Admin admin = Admin.create(Map.of(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, job.bootstrapServers()))) {
            var topics = new Topics(admin);
            List<String> consumed = Cluster.topicsReadBy(job.id(), topics);
            progress.await(() -> topics.uncommitted(job.id(), consumed));
        }
    }
}
