package io.millrace.console;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.TemporaryDirectory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;

/** One application with its own input topic, on the broker that all tests share. Its instances have consoles. */
public final class Rig implements AutoCloseable {
    public static final LocalBroker BROKER = LocalBroker.start();

    private static final AtomicInteger COUNT = new AtomicInteger();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(BROKER::close));
    }

    public final String id = "app" + COUNT.incrementAndGet();
    public final String input = id + "-in";

    private final TemporaryDirectory directory = TemporaryDirectory.create("console");
    private final List<KafkaStreams> instances = new ArrayList<>();
    private final KafkaProducer<String, String> producer = new KafkaProducer<>(
            Map.of("bootstrap.servers", BROKER.bootstrapServers()), new StringSerializer(), new StringSerializer());

    public Rig(int partitions) {
        BROKER.createTopic(input, partitions);
    }

    /** An instance that has not been started. */
    public KafkaStreams create(Topology topology, Map<String, ?> settings) {
        Properties all = new Properties();
        all.put("application.id", id);
        all.put("bootstrap.servers", BROKER.bootstrapServers());
        all.put("state.dir", directory.path().resolve("i" + instances.size()).toString());
        all.put("default.key.serde", Serdes.StringSerde.class);
        all.put("default.value.serde", Serdes.StringSerde.class);
        all.put("heartbeat.interval.ms", 100);
        all.put("millrace.console.port", 0);
        all.putAll(settings);
        KafkaStreams streams = new KafkaStreams(topology, all);
        instances.add(streams);
        return streams;
    }

    public KafkaStreams start(Topology topology, Map<String, ?> settings) {
        KafkaStreams streams = create(topology, settings);
        streams.start();
        return streams;
    }

    public void send(String key, String value) {
        send(new ProducerRecord<>(input, key, value));
    }

    public void send(ProducerRecord<String, String> record) {
        var unused = producer.send(record);
    }

    public static int activeTasks(KafkaStreams streams) {
        return streams.state() != KafkaStreams.State.RUNNING
                ? 0
                : streams.metadataForLocalThreads().stream()
                        .mapToInt(thread -> thread.activeTasks().size())
                        .sum();
    }

    /** Repeats assertions until they hold. */
    public static void eventually(Runnable assertions) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(90);
        while (true) {
            try {
                assertions.run();
                return;
            } catch (AssertionError e) {
                if (System.nanoTime() - deadline > 0) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25));
            }
        }
    }

    @Override
    public void close() {
        producer.close();
        instances.forEach(streams -> streams.close(Duration.ZERO));
        instances.forEach(KafkaStreams::close);
        directory.close();
    }
}
