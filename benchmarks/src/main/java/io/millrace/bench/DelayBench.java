package io.millrace.bench;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command line of {@code ./bench delay}. */
@Command(
        name = "./bench delay",
        description = "Measures how long after a window's end its final result can be read, on live input that passes"
                + " through repartition topics, with watermarks and without.")
public final class DelayBench implements Callable<Integer> {
    /** No divisor of a commit interval, so that windows end at all points of one. */
    private static final long WINDOW_MS = 70;

    private static final long SPACING_MS = 2;
    private static final int KEYS = 16;
    private static final long WARM_UP_MS = 3_000;
    private static final long FIRST_RESULT_WITHIN_MS = 120_000;
    private static final String ROW = "| %-15s | %4s | %-10s | %7s | %9s | %6s |%n";

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "How long each row is measured (default: ${DEFAULT-VALUE}).")
    int seconds = 10;

    @Option(
            names = "--guarantees",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Of default, which leaves the setting unset, at_least_once and exactly_once_v2 (default: all).")
    List<Guarantee> guarantees = List.of(Guarantee.values());

    @Mixin
    HelpOption help = new HelpOption();

    private record Setup(Guarantee guarantee, int hops, boolean watermarks) {
        String id() {
            return guarantee + "-" + hops + "-" + watermarks;
        }

        String input() {
            return "in-" + id();
        }

        String output() {
            return "out-" + id();
        }
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new DelayBench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (seconds < 1) {
            throw new CommandLine.ParameterException(new CommandLine(this), "--seconds must be at least 1.");
        }
        try (LocalBroker broker = LocalBroker.fork()) {
            System.out.printf(ROW, "Guarantee", "Hops", "Watermarks", "Results", "Median ms", "99% ms");
            System.out.println("|-----------------|-----:|------------|--------:|----------:|-------:|");
            for (Guarantee guarantee : guarantees.stream().distinct().toList()) {
                for (int hops = 1; hops <= 2; hops++) {
                    report(broker, new Setup(guarantee, hops, false));
                    report(broker, new Setup(guarantee, hops, true));
                }
            }
        }
        return CommandLine.ExitCode.OK;
    }

    private void report(LocalBroker broker, Setup setup) throws IOException {
        broker.createTopic(setup.input(), Cluster.PARTITIONS);
        broker.createTopic(setup.output(), 1);
        try (var directory = TemporaryDirectory.create("millrace-bench-")) {
            var settings = new Properties();
            settings.put(StreamsConfig.APPLICATION_ID_CONFIG, setup.id());
            settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker.bootstrapServers());
            settings.put(StreamsConfig.STATE_DIR_CONFIG, directory.path().toString());
            settings.putAll(setup.guarantee().settings());
            settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
            settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
            settings.put("millrace.watermarks", setup.watermarks());
            try (var streams = new KafkaStreams(topology(setup), settings)) {
                streams.start();
                List<Long> sorted = delaysMs(broker, setup).stream().sorted().toList();
                if (sorted.isEmpty()) {
                    throw new BenchException(setup.id() + " gave no results. Its log, above, may have the cause.");
                }
                System.out.printf(
                        ROW,
                        setup.guarantee(),
                        setup.hops(),
                        setup.watermarks() ? "on" : "off",
                        sorted.size(),
                        sorted.get(sorted.size() / 2),
                        sorted.get(sorted.size() * 99 / 100));
            }
        }
    }

    /** Each result is the end of its window. */
    private static Topology topology(Setup setup) {
        var builder = new StreamsBuilder();
        KStream<String, String> stream = builder.stream(setup.input());
        for (int hop = 0; hop < setup.hops(); hop++) {
            stream = stream.selectKey((key, value) -> key + "'").repartition();
        }
        stream.groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(WINDOW_MS)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream()
                .map((window, count) ->
                        KeyValue.pair(window.key(), window.window().end()))
                .to(setup.output(), Produced.valueSerde(Serdes.Long()));
        return builder.build();
    }

    /** Feeds the partitions in turn with records that bear the current time, and notes when results arrive. */
    private List<Long> delaysMs(LocalBroker broker, Setup setup) {
        String servers = broker.bootstrapServers();
        List<Long> delaysMs = new ArrayList<>();
        try (var producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", servers), new StringSerializer(), new StringSerializer());
                var consumer = new KafkaConsumer<>(
                        Map.of(
                                "bootstrap.servers",
                                servers,
                                "isolation.level",
                                "read_committed",
                                "auto.offset.reset",
                                "earliest"),
                        new StringDeserializer(),
                        new LongDeserializer())) {
            consumer.assign(List.of(new TopicPartition(setup.output(), 0)));
            long fromMs = Long.MAX_VALUE;
            long untilMs = System.currentTimeMillis() + FIRST_RESULT_WITHIN_MS;
            for (int sent = 0; System.currentTimeMillis() < untilMs; sent++) {
                var unused = producer.send(new ProducerRecord<>(
                        setup.input(),
                        sent % Cluster.PARTITIONS,
                        System.currentTimeMillis(),
                        "key-" + sent % KEYS,
                        ""));
                for (var result : consumer.poll(Duration.ofMillis(SPACING_MS))) {
                    long nowMs = System.currentTimeMillis();
                    if (fromMs == Long.MAX_VALUE) {
                        fromMs = nowMs + WARM_UP_MS;
                        untilMs = fromMs + seconds * 1_000L;
                    } else if (nowMs >= fromMs) {
                        delaysMs.add(nowMs - result.value());
                    }
                }
            }
        }
        return delaysMs;
    }
}
