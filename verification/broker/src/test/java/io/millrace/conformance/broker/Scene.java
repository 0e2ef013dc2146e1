package io.millrace.conformance.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.Topics;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.TaskId;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One test's application id, topics, directories and instances, on the broker that all these tests share or on its own. */
final class Scene implements AfterEachCallback {
    static final LocalBroker BROKER = LocalBroker.start();

    private static final AtomicInteger SCENES = new AtomicInteger();
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(BROKER::close));
    }

    final String id = "app" + SCENES.incrementAndGet();
    final String in = id + ".in";
    final String out = id + ".out";
    /** What all its instances are given. */
    final Map<String, Object> settings = new HashMap<>(Map.of(
            "application.id", id,
            "bootstrap.servers", BROKER.bootstrapServers(),
            "default.key.serde", Serdes.StringSerde.class.getName(),
            "default.value.serde", Serdes.StringSerde.class.getName()));
    /** What reached the uncaught-exception handlers. */
    final List<Throwable> failures = new CopyOnWriteArrayList<>();

    private final List<KafkaStreams> instances = new ArrayList<>();
    private final Path root =
            Path.of("target", "state", UUID.randomUUID().toString()).toAbsolutePath();

    private LocalBroker broker = BROKER;

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .pollInSameThread()
                .ignoreExceptionsMatching(
                        e -> e instanceof InvalidStateStoreException || e instanceof GroupIdNotFoundException)
                .untilAsserted(assertion);
    }

    static void awaitState(KafkaStreams streams, State state) {
        eventually(() -> assertThat(streams.state()).isEqualTo(state));
    }

    /** Moves the scene to a broker with these settings, which ends with it. Static methods keep to the shared one. */
    void startOwnBroker(Map<String, String> brokerSettings) {
        broker = LocalBroker.start(brokerSettings);
        settings.put("bootstrap.servers", broker.bootstrapServers());
    }

    LocalBroker broker() {
        return broker;
    }

    /** Creates the input and the output topic. */
    void topics(int partitions) {
        broker.createTopic(in, partitions);
        broker.createTopic(out, partitions);
    }

    Path disk(String name) {
        return root.resolve(name);
    }

    Path files(String disk) {
        return disk(disk).resolve(id);
    }

    Properties properties(String disk) {
        Properties properties = new Properties();
        properties.putAll(settings);
        properties.put("state.dir", disk(disk).toString());
        return properties;
    }

    KafkaStreams create(Topology topology, String disk) {
        return adopt(new KafkaStreams(topology, properties(disk)));
    }

    KafkaStreams adopt(KafkaStreams streams) {
        instances.add(streams);
        respond(streams, StreamThreadExceptionResponse.SHUTDOWN_CLIENT);
        return streams;
    }

    void respond(KafkaStreams streams, StreamThreadExceptionResponse response) {
        streams.setUncaughtExceptionHandler(failure -> {
            failures.add(failure);
            return response;
        });
    }

    KafkaStreams start(Topology topology, String disk) {
        KafkaStreams streams = create(topology, disk);
        streams.start();
        return streams;
    }

    KafkaStreams start(Topology topology, String disk, KafkaClientSupplier clients) {
        KafkaStreams streams = adopt(new KafkaStreams(topology, properties(disk), clients));
        streams.start();
        return streams;
    }

    /** The id after which the instance on that disk names its members and transactions. */
    String processId(String disk) throws IOException {
        Properties identity = new Properties();
        identity.load(new StringReader(Files.readString(files(disk).resolve("millrace/process"))));
        return identity.getProperty("id");
    }

    /** Runs an instance until it fails, and returns why. */
    Throwable failureOf(Topology topology) {
        failures.clear();
        awaitState(start(topology, "a"), State.ERROR);
        return failures.get(0);
    }

    Topology copy() {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(in).to(out);
        return builder.build();
    }

    Topology counting() {
        return CountingProcess.counting(in, out);
    }

    /** Sends the words w0, w1 and so on, each equally often. */
    void sendWords(int words, int times) {
        feed(IntStream.range(0, words * times)
                .mapToObj(i -> new ProducerRecord<>(in, "k" + i, "w" + i % words))
                .toList());
    }

    static Map<String, String> totals(int words, int times) {
        return IntStream.range(0, words)
                .boxed()
                .collect(Collectors.toMap(word -> "w" + word, word -> Integer.toString(times)));
    }

    /** Sends each value under itself as its key. */
    static void send(String topic, String... values) {
        send(Stream.of(values)
                .map(value -> new ProducerRecord<>(topic, value, value))
                .toList());
    }

    static void send(List<ProducerRecord<String, String>> records) {
        send(BROKER, records);
    }

    /** Sends to the scene's broker. */
    void feed(List<ProducerRecord<String, String>> records) {
        send(broker, records);
    }

    private static void send(LocalBroker target, List<ProducerRecord<String, String>> records) {
        try (Producer<String, String> producer = producer(Map.of("bootstrap.servers", target.bootstrapServers()))) {
            records.stream().map(producer::send).toList().forEach(sent -> {
                producer.flush();
                assertThat(sent).succeedsWithin(PATIENCE);
            });
        }
    }

    static Producer<String, String> producer(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putIfAbsent("bootstrap.servers", BROKER.bootstrapServers());
        return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    }

    /** All that is committed to a topic so far. */
    static List<ConsumerRecord<String, String>> read(String topic) {
        return read(BROKER, topic);
    }

    List<ConsumerRecord<String, String>> input() {
        return read(broker, in);
    }

    /** All that is committed to the output so far. */
    List<ConsumerRecord<String, String>> output() {
        return read(broker, out);
    }

    private static List<ConsumerRecord<String, String>> read(LocalBroker source, String topic) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                source.bootstrapServers(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                10,
                "enable.metrics.push",
                false);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList());
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(20)).forEach(records::add);
            }
            return records;
        }
    }

    static List<String> values(String topic) {
        return read(topic).stream().map(ConsumerRecord::value).toList();
    }

    Map<String, String> latest() {
        Map<String, String> latest = new HashMap<>();
        output().forEach(record -> latest.put(record.key(), record.value()));
        return latest;
    }

    void awaitTotals(int words, int times) {
        eventually(() -> assertThat(latest()).isEqualTo(totals(words, times)));
    }

    /** The sum of the group's committed offsets in a topic. */
    long committed(String topic) {
        return Topics.await(broker.admin().listConsumerGroupOffsets(id).partitionsToOffsetAndMetadata())
                .entrySet()
                .stream()
                .filter(entry -> entry.getKey().topic().equals(topic))
                .mapToLong(entry -> entry.getValue().offset())
                .sum();
    }

    /** Waits until the input and every repartition are processed and committed, so that no total can still grow. */
    void awaitDrained() {
        eventually(() -> {
            if (!failures.isEmpty()) {
                throw new IllegalStateException("An instance has failed.", failures.get(0));
            }
            assertThat(broker.topics().uncommitted(id, List.of(in))).isZero();
            List<String> repartitions = broker.topics().startingWith(id + "-").stream()
                    .filter(topic -> topic.endsWith("-repartition"))
                    .toList();
            assertThat(broker.topics().uncommitted(id, repartitions)).isZero();
        });
    }

    int members() {
        return Topics.await(broker.admin().describeConsumerGroups(List.of(id)).all())
                .get(id)
                .members()
                .size();
    }

    static List<TaskId> tasksOf(KafkaStreams streams) {
        return streams.metadataForLocalThreads().stream()
                .flatMap(thread -> thread.activeTasks().stream())
                .map(TaskMetadata::taskId)
                .toList();
    }

    static void awaitTasks(KafkaStreams streams, int count) {
        eventually(() -> {
            assertThat(tasksOf(streams)).hasSize(count);
            assertThat(streams.state()).isEqualTo(State.RUNNING);
        });
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        try {
            instances.forEach(streams -> assertThat(streams.close(PATIENCE)).isTrue());
        } finally {
            if (!broker.equals(BROKER)) {
                broker.close();
            }
        }
        if (Files.exists(root)) {
            try (Stream<Path> files = Files.walk(root)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }
}
