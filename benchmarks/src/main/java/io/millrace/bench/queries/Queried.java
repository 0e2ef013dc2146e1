package io.millrace.bench.queries;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.BenchException;
import io.millrace.bench.Engine;
import io.millrace.broker.Jvm;
import io.millrace.console.Console;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;

/** A measured JVM. It runs one counting instance after another, as its parent orders by lines of input. */
final class Queried implements AutoCloseable {
    private final Process process;
    private final BufferedReader replies;

    /** How long an instance took over its input, and how much processor time its JVM used meanwhile. */
    record Work(long nanos, long cpuNanos) {}

    Queried(String bootstrapServers, Path stateDirectory) throws IOException {
        process = Jvm.command(
                        List.of("-Xms1g", "-Xmx1g"),
                        Engine.MILLRACE.classPath(),
                        Queried.class,
                        List.of(bootstrapServers, stateDirectory.toString()))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        replies = process.inputReader(UTF_8);
    }

    /** Starts an instance that is paused, and returns the address of its console. */
    String start(String applicationId, String input) throws IOException {
        return order(applicationId + " " + input);
    }

    /** Lets it run, and returns once it has processed this many records. */
    Work process(long records) throws IOException {
        String[] figures = order(String.valueOf(records)).split(" ", 2);
        return new Work(Long.parseLong(figures[0]), Long.parseLong(figures[1]));
    }

    /** Follows {@link #process}. */
    void stop() throws IOException {
        order("stop");
    }

    private String order(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        String reply = replies.readLine();
        if (reply == null) {
            throw new BenchException("An instance has failed. Its log is above.");
        }
        return reply;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        ProcessHandle.current().parent().ifPresent(parent -> {
            var unused = parent.onExit().thenRun(() -> Runtime.getRuntime().halt(0));
        });
        var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = orders.readLine(); line != null; line = orders.readLine()) {
            String[] names = line.split(" ", 2);
            var settings = new Properties();
            settings.put("bootstrap.servers", arguments[0]);
            settings.put("state.dir", arguments[1]);
            settings.put("application.id", names[0]);
            settings.put("millrace.console.port", 0);
            run(settings, names[1], orders);
            System.out.println("stopped");
        }
    }

    private static void run(Properties settings, String input, BufferedReader orders)
            throws IOException, InterruptedException {
        var processed = new LongAdder();
        var builder = new StreamsBuilder();
        builder.stream(input, Consumed.with(Serdes.String(), Serdes.String()))
                .peek((key, value) -> processed.increment())
                .groupByKey()
                .count(Materialized.as(Client.STORE));
        try (var streams = new KafkaStreams(builder.build(), settings)) {
            streams.pause();
            streams.start();
            System.out.println(Console.of(streams).address());
            long records = Long.parseLong(orders.readLine());
            streams.resume();
            await(streams, processed, Math.min(1, records));
            long startNanos = System.nanoTime();
            long startCpuNanos = cpuNanos();
            await(streams, processed, records);
            System.out.println((System.nanoTime() - startNanos) + " " + (cpuNanos() - startCpuNanos));
            orders.readLine();
        }
    }

    private static void await(KafkaStreams streams, LongAdder processed, long records) throws InterruptedException {
        while (processed.sum() < records) {
            if (!streams.state().isRunningOrRebalancing()) {
                throw new BenchException("The instance has stopped.");
            }
            Thread.sleep(5);
        }
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
