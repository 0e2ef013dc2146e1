package io.millrace.bench.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.BenchException;
import io.millrace.broker.Jvm;
import io.millrace.broker.LocalBroker;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** One trial's topics and processes. While the trial waits, it sends steady input and checks the committed output. */
final class Deployment implements AutoCloseable {
    static final int PARTITIONS = 4;
    static final String HEAP = "4g";
    private static final Duration TICK = Duration.ofMillis(50);
    private static final Duration PREPARE_WITHIN = Duration.ofMinutes(10);

    final Timeline timeline = new Timeline();
    private final LocalBroker broker;
    private final Scenario scenario;
    private final Contender contender;
    private final int keys;
    private final String id;
    private final Answers answers;
    private final KafkaProducer<String, String> producer;
    private final KafkaConsumer<String, String> consumer;
    private final TemporaryDirectory directory;
    private final Map<String, Process> instances = new ConcurrentHashMap<>();
    private final Thread onSignal = new Thread(this::release);
    private int sent;
    private long lastTickNanos = System.nanoTime();

    Deployment(LocalBroker broker, Scenario scenario, Contender contender, int keys) {
        this.broker = broker;
        this.scenario = scenario;
        this.contender = contender;
        this.keys = keys;
        id = scenario + "-on-" + contender;
        answers = new Answers(keys, scenario == Scenario.CRASH);
        broker.createTopic(id + "-in", PARTITIONS);
        broker.createTopic(id + "-out", PARTITIONS);
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers(), "batch.size", 128 << 10),
                new StringSerializer(),
                new StringSerializer());
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "max.poll.records",
                        10_000),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.assign(IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition(id + "-out", partition))
                .toList());
        directory = TemporaryDirectory.create("millrace-bench-");
        Runtime.getRuntime().addShutdownHook(onSignal);
    }

    void start(String instance, String disk) throws IOException {
        var arguments = new ArrayList<>(List.of(
                instance,
                id + "-in",
                id + "-out",
                "application.id=" + id,
                "bootstrap.servers=" + broker.bootstrapServers(),
                "state.dir=" + directory.path().resolve(disk)));
        contender.settings(scenario).forEach((name, value) -> arguments.add(name + "=" + value));
        // RocksDB unpacks its library in the temporary directory, and a killed JVM would leave it behind.
        List<String> options = List.of("-Xmx" + HEAP, "-Djava.io.tmpdir=" + directory.path());
        instances.put(
                instance,
                Jvm.command(options, contender.engine.classPath(), Counter.class, arguments)
                        .redirectOutput(Redirect.INHERIT)
                        .redirectError(Redirect.INHERIT)
                        .start());
    }

    void kill(String instance) {
        Objects.requireNonNull(instances.remove(instance))
                .destroyForcibly()
                .onExit()
                .join();
    }

    void askToClose(String instance) throws IOException {
        try (var orders = Objects.requireNonNull(instances.get(instance)).outputWriter(UTF_8)) {
            orders.write((contender.asksToLeaveTheGroup() ? Counter.LEAVE : Counter.CLOSE) + "\n");
        }
    }

    /** Returns once the application has counted every key. */
    void fillState() {
        while (sent < keys) {
            send();
        }
        drain();
    }

    /** Returns once every record sent so far has been answered. */
    void drain() {
        int records = sent;
        require(() -> answers.coverTheFirst(records), "Some records were not answered");
    }

    void require(BooleanSupplier done, String complaint) {
        if (!await(PREPARE_WITHIN, done)) {
            throw new BenchException("%s within %d minutes.".formatted(complaint, PREPARE_WITHIN.toMinutes()));
        }
    }

    void pass(Duration duration) {
        await(duration, () -> false);
    }

    boolean await(Duration limit, BooleanSupplier done) {
        long startNanos = System.nanoTime();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - startNanos > limit.toNanos()) {
                return false;
            }
            if (System.nanoTime() - lastTickNanos >= TICK.toNanos()) {
                tick();
            }
            long untilTickNanos = Math.max(0, lastTickNanos + TICK.toNanos() - System.nanoTime());
            read(Duration.ofMillis(TimeUnit.NANOSECONDS.toMillis(untilTickNanos) + 1));
        }
        return true;
    }

    private void tick() {
        lastTickNanos = System.nanoTime();
        for (int i = 0; i < PARTITIONS; i++) {
            send();
        }
        instances.forEach((name, process) -> {
            if (!process.isAlive() && process.exitValue() != 0) {
                throw new BenchException("Instance '%s' failed. Its log, above, has the cause.".formatted(name));
            }
        });
    }

    private void send() {
        int key = sent % keys;
        // A record that the broker refuses goes unanswered, which fails the trial.
        var unused = producer.send(
                new ProducerRecord<>(id + "-in", key % PARTITIONS, "key-" + key, Integer.toString(sent++)));
    }

    private void read(Duration timeout) {
        var records = consumer.poll(timeout);
        long nowNanos = System.nanoTime();
        for (var record : records) {
            String[] fields = record.value().split(" ", -1);
            int number = Integer.parseInt(fields[0]);
            answers.add(number, Long.parseLong(fields[1]));
            timeline.answered(number % keys % PARTITIONS, fields[2], nowNanos);
        }
    }

    private synchronized void release() {
        instances.values().forEach(process -> process.destroyForcibly().onExit().join());
        directory.close();
    }

    @Override
    public void close() {
        release();
        producer.close(Duration.ZERO);
        consumer.close();
        Runtime.getRuntime().removeShutdownHook(onSignal);
    }
}
