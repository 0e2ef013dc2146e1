package io.millrace.conformance.broker;

import java.io.IOException;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindowedKStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * The application of {@link LaggardTest}, with a thread for each task. The one that meets the key {@link #OBSTACLE} waits
 * there until a byte comes on the standard input.
 */
public final class LaggardProcess {
    static final String OBSTACLE = "obstacle";
    /** The setting that says how final results are asked for. */
    static final String SUPPRESS = "test.suppress";

    /** Lets few windows take much room. */
    private static final String PADDING = " ".repeat(800);

    private LaggardProcess() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Properties settings = Processes.settingsOf(arguments);
        CompletableFuture<Void> cleared = new CompletableFuture<>();
        KafkaStreams streams = new KafkaStreams(
                counting(arguments[0], arguments[1], Boolean.parseBoolean(settings.getProperty(SUPPRESS)), cleared),
                settings);
        // A thread that waited would hold up any rebalance that is still to come.
        streams.pause();
        streams.start();
        while (streams.state() != KafkaStreams.State.RUNNING
                || streams.metadataForLocalThreads().stream()
                        .anyMatch(thread -> thread.activeTasks().size() != 1)) {
            Thread.sleep(20);
        }
        streams.resume();
        if (System.in.read() >= 0) {
            cleared.complete(null);
            System.in.readAllBytes();
        }
        Runtime.getRuntime().halt(0);
    }

    private static Topology counting(String in, String out, boolean suppress, CompletableFuture<Void> cleared) {
        StreamsBuilder builder = new StreamsBuilder();
        TimeWindowedKStream<String, String> minutes = builder.<String, String>stream(in)
                .peek((key, word) -> {
                    if (OBSTACLE.equals(key)) {
                        cleared.join();
                    }
                })
                .selectKey((key, word) -> word + PADDING)
                .repartition(Repartitioned.with(Serdes.String(), Serdes.String())
                        .withName("words")
                        .withNumberOfPartitions(1))
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)));
        KTable<Windowed<String>, Long> counts = suppress
                ? minutes.count().suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                : minutes.emitStrategy(EmitStrategy.onWindowClose()).count();
        counts.toStream()
                .map((minute, count) -> KeyValue.pair(
                        minute.key().strip() + "@" + minute.window().start(), count.toString()))
                .to(out);
        return builder.build();
    }
}
