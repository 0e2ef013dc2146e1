package io.millrace.examples.support;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.TemporaryDirectory;
import io.millrace.broker.Topics;
import io.millrace.console.Console;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;

/**
 * One run of one example on a cluster. Each run has an application id and topics of its own, so runs never see each
 * other's records, and closing it removes them.
 */
public final class Stage implements AutoCloseable {
    private static final int PARTITIONS = 4;
    private static final int ANSWER_WITHIN_MS = 15_000;
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration CLOSE_WITHIN = Duration.ofSeconds(20);

    /** Writes records to one input topic. */
    public interface Input<V> {
        void send(@Nullable String key, V value, long timestampMs);
    }

    private final String id;
    private final String bootstrapServers;
    private final Cleanup cleanup;
    private final Topics topics;
    private final KafkaProducer<String, byte[]> producer;
    private final Results results;
    private final List<String> inputs = new ArrayList<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    private Consumer<Properties> consoleSettings = settings -> {};
    private Consumer<KafkaStreams> onCreated = streams -> {};

    private Stage(String name, String bootstrapServers, Cleanup cleanup) {
        this.id = "millrace-" + name + "-" + UUID.randomUUID().toString().substring(0, 8);
        this.bootstrapServers = bootstrapServers;
        this.cleanup = cleanup;
        topics = new Topics(connect(bootstrapServers, cleanup));
        cleanup.add(() -> topics.delete(topics.startingWith(id)));
        producer = new KafkaProducer<>(
                Map.of(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers),
                new StringSerializer(),
                new ByteArraySerializer());
        cleanup.add(() -> producer.close(CLOSE_WITHIN));
        results = new Results(bootstrapServers);
        cleanup.add(results::close);
    }

    /** Uses the cluster at {@code bootstrapServers}, or starts a broker in this JVM if that is null. */
    public static Stage open(String name, @Nullable String bootstrapServers) {
        var cleanup = new Cleanup();
        try {
            if (bootstrapServers != null) {
                return new Stage(name, bootstrapServers, cleanup);
            }
            LocalBroker broker = LocalBroker.start();
            cleanup.add(broker::close);
            return new Stage(name, broker.bootstrapServers(), cleanup);
        } catch (Throwable e) {
            cleanup.close();
            cleanup.stopIfSignalled();
            throw e;
        }
    }

    private static Admin connect(String bootstrapServers, Cleanup cleanup) {
        try {
            Admin admin = Admin.create(Map.of(
                    AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers,
                    AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, ANSWER_WITHIN_MS,
                    AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, ANSWER_WITHIN_MS));
            cleanup.add(() -> admin.close(Duration.ZERO));
            Topics.await(admin.describeCluster().clusterId());
            return admin;
        } catch (KafkaException e) {
            throw new DemoException(
                    "Cannot reach Kafka at '%s' (%s). "
                                    .formatted(bootstrapServers, rootCause(e).getMessage())
                            + "Give --bootstrap-servers the HOST:PORT of a running broker, "
                            + "or leave it out to use an embedded one.",
                    e);
        }
    }

    /** Gives the application a console, and tells {@code listener} its address. Port 0 stands for any free one. */
    public void withConsole(int port, Consumer<URI> listener) {
        consoleSettings = settings -> settings.put("millrace.console.port", port);
        onCreated = streams -> listener.accept(Console.of(streams).address());
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    /** What this run puts before the name of each input and output topic. */
    public String prefix() {
        return id + ".";
    }

    /** Creates an input topic. */
    public <V> Input<V> input(String name, Serde<V> values) {
        String topic = createTopic(name);
        inputs.add(topic);
        return (key, value, timestampMs) -> {
            stopIfOver();
            byte[] bytes = values.serializer().serialize(topic, value);
            var unused = producer.send(new ProducerRecord<>(topic, null, timestampMs, key, bytes), (sent, error) -> {
                if (error != null) {
                    failure.compareAndSet(null, error);
                }
            });
        };
    }

    /** Creates an output topic, whose records reach {@code listener} whenever this stage waits. */
    public <K, V> void output(String name, Serde<K> keys, Serde<V> values, BiConsumer<K, V> listener) {
        results.follow(createTopic(name), PARTITIONS, keys, values, listener);
    }

    private String createTopic(String name) {
        stopIfOver();
        // Retention goes by record time, so it would delete replayed history at once.
        topics.create(prefix() + name, PARTITIONS, Map.of(TopicConfig.RETENTION_MS_CONFIG, "-1"));
        return prefix() + name;
    }

    /** Starts the application once everything sent so far is in Kafka, and returns when it runs. */
    public void start(Topology topology) {
        producer.flush();
        var state = TemporaryDirectory.create("millrace-demo-");
        cleanup.add(state::close);

        var settings = new Properties();
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, id);
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, state.path().toString());
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 500);

        consoleSettings.accept(settings);
        var streams = new KafkaStreams(topology, settings);
        cleanup.add(() -> streams.close(CLOSE_WITHIN));
        onCreated.accept(streams);
        streams.setUncaughtExceptionHandler(error -> {
            failure.compareAndSet(null, error);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
        waitUntil(() -> streams.state() == KafkaStreams.State.RUNNING);
    }

    /**
     * Returns once the listeners have seen every result of everything sent. An offset is committed only after the
     * records that it caused are written, so the work is complete when no topic that the application reads has an
     * uncommitted record.
     */
    public void finish() {
        producer.flush();
        waitUntil(() -> topics.uncommitted(id, inputs) == 0);
        List<String> repartitions = topics.startingWith(id + "-").stream()
                .filter(topic -> !topic.endsWith("-changelog"))
                .toList();
        waitUntil(() -> topics.uncommitted(id, repartitions) == 0);
        var ends = results.endOffsets();
        waitUntil(() -> results.reached(ends));
    }

    /** Delivers results to the listeners until {@code condition} holds. */
    public void waitUntil(BooleanSupplier condition) {
        do {
            results.poll(POLL);
            stopIfOver();
        } while (!condition.getAsBoolean());
    }

    private void stopIfOver() {
        cleanup.stopIfSignalled();
        Throwable error = failure.get();
        if (error != null) {
            throw new DemoException("The application stopped: " + rootCause(error), error);
        }
    }

    private static Throwable rootCause(Throwable error) {
        return error.getCause() == null ? error : rootCause(error.getCause());
    }

    @Override
    public void close() {
        cleanup.close();
    }
}
