package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.BROKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.conformance.broker.heap.Item;
import io.millrace.conformance.broker.heap.Load;
import io.millrace.conformance.broker.heap.Payloads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Generated applications work off a backlog in a process with a small heap. See docs/internals/testing.md. */
class SmallHeapTest {
    private static final String SEEDS = System.getProperty("heap.seeds", "0,27,41");
    private static final String SCALES = System.getProperty("heap.scales", "1,10");
    private static final int HEAP_MIB_PER_THREAD = 128;
    private static final Duration PATIENCE = Duration.ofMinutes(4);
    private static final Duration BETWEEN_TICKS = Duration.ofSeconds(1);

    @Order(1)
    @RegisterExtension
    final Scene scene = new Scene();

    @Order(2)
    @RegisterExtension
    final Processes processes = new Processes(scene);

    static Stream<Arguments> runs() {
        return Stream.of(SEEDS.split(",", -1))
                .map(range -> range.split("\\.\\.", -1))
                .flatMapToLong(ends -> ends.length == 1
                        ? LongStream.of(Long.parseLong(ends[0]))
                        : LongStream.range(Long.parseLong(ends[0]), Long.parseLong(ends[1])))
                .boxed()
                .flatMap(seed ->
                        Stream.of(SCALES.split(",", -1)).map(scale -> Arguments.of(seed, Integer.parseInt(scale))));
    }

    @ParameterizedTest(name = "seed {0} at scale {1}")
    @MethodSource("runs")
    void resultsAreRightAndTheLiveHeapStaysWithinItsBound(long seed, int scale) throws IOException {
        Load load = Load.draw(seed, scale);
        String name = "Seed %d at scale %d, %s".formatted(seed, scale, load);
        int heapMib = HEAP_MIB_PER_THREAD * load.threads();
        scene.topics(load.partitions());
        configure(load);
        Path dump = Path.of("target", "heap-%d-%d.hprof".formatted(seed, scale)).toAbsolutePath();
        scene.settings.put(SmallHeapProcess.SEED, seed);
        scene.settings.put(SmallHeapProcess.SCALE, scale);
        scene.settings.put(SmallHeapProcess.BOUND_BYTES, boundMib(heapMib) << 20);
        scene.settings.put(SmallHeapProcess.DUMP, dump.toString());
        System.out.println(name);

        try (Producer<Long, byte[]> producer = producer(load)) {
            send(producer, load, load.input());
            Process process = processes.launch(SmallHeapProcess.class, scene.in, "a", heapMib);
            awaitResults(name, load, process, producer);
            process.destroyForcibly().onExit().join();
        }

        long peakMib =
                processes.printed("a").lines().mapToLong(Long::parseLong).max().orElseThrow() >> 20;
        System.out.printf("  live heap %d MiB, bound %d MiB%n", peakMib, boundMib(heapMib));
        assertThat(peakMib).as("Live heap in MiB. " + name).isLessThanOrEqualTo(boundMib(heapMib));
    }

    /** As docs/reference/operations.md gives it. */
    private static long boundMib(int heapMib) {
        return heapMib * 3L / 4;
    }

    private void configure(Load load) {
        scene.settings.put("default.key.serde", Serdes.LongSerde.class.getName());
        scene.settings.put("default.value.serde", Serdes.ByteArraySerde.class.getName());
        scene.settings.put("num.stream.threads", load.threads());
        scene.settings.put("compression.type", load.compression());
        if (load.exactlyOnce()) {
            Guarantee.EXACTLY_ONCE.applyTo(scene);
        }
        if (load.deadLetters()) {
            BROKER.createTopic(scene.id + ".dead", 1);
            scene.settings.put("errors.dead.letter.queue.topic.name", scene.id + ".dead");
        }
    }

    /** Moves time on until all results have come, and reads on to the end of what that has brought. */
    private void awaitResults(String name, Load load, Process process, Producer<Long, byte[]> producer) {
        Map<Long, Long> keysById = load.expected().stream().collect(Collectors.toMap(Item::id, Item::key));
        Map<Long, Long> missing = new HashMap<>(keysById);
        Instant deadline = Instant.now().plus(PATIENCE);
        Instant nextTicks = Instant.now();
        int round = 0;
        try (Consumer<Long, byte[]> consumer = outputConsumer(load)) {
            while (!missing.isEmpty() || !isAtEnd(consumer)) {
                assertThat(process.isAlive())
                        .withFailMessage(() -> "The process ended with status %d, which is 3 for a full heap. %s"
                                .formatted(process.exitValue(), name))
                        .isTrue();
                assertThat(Instant.now())
                        .withFailMessage(() ->
                                "%d results of %d never came. %s".formatted(missing.size(), keysById.size(), name))
                        .isBefore(deadline);
                if (Instant.now().isAfter(nextTicks)) {
                    send(producer, load, load.ticks(round++));
                    nextTicks = Instant.now().plus(BETWEEN_TICKS);
                }
                for (ConsumerRecord<Long, byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    long id = Payloads.idOf(record.value());
                    boolean isRepeat = missing.remove(id) == null;
                    if (!record.key().equals(keysById.get(id))
                            || !load.payloads().isIntact(record.value())
                            || (isRepeat && load.exactlyOnce())) {
                        throw new AssertionError(
                                "Result %d with key %d is wrong or repeated. %s".formatted(id, record.key(), name));
                    }
                }
            }
        }
    }

    private static boolean isAtEnd(Consumer<?, ?> consumer) {
        return consumer.endOffsets(consumer.assignment()).entrySet().stream()
                .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
    }

    private void send(Producer<Long, byte[]> producer, Load load, List<Item> items) {
        List<Future<RecordMetadata>> sent = items.stream()
                .map(item -> producer.send(new ProducerRecord<>(
                        scene.in,
                        null,
                        item.timestampMs(),
                        item.key(),
                        load.payloads().of(item.id()))))
                .toList();
        producer.flush();
        sent.forEach(each -> assertThat(each).succeedsWithin(PATIENCE));
    }

    private static Producer<Long, byte[]> producer(Load load) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                BROKER.bootstrapServers(),
                "compression.type",
                load.compression(),
                "batch.size",
                256 << 10,
                "linger.ms",
                100);
        return new KafkaProducer<>(settings, new LongSerializer(), new ByteArraySerializer());
    }

    private Consumer<Long, byte[]> outputConsumer(Load load) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                BROKER.bootstrapServers(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                100,
                "max.poll.records",
                Math.max(1, (16 << 20) / load.payloads().bytes()));
        Consumer<Long, byte[]> consumer =
                new KafkaConsumer<>(settings, new LongDeserializer(), new ByteArrayDeserializer());
        consumer.assign(IntStream.range(0, load.partitions())
                .mapToObj(partition -> new TopicPartition(scene.out, partition))
                .toList());
        return consumer;
    }

    /** A long run would fill the disk. */
    @AfterEach
    void deleteTopics() {
        BROKER.topics()
                .delete(Stream.of(".", "-")
                        .flatMap(separator -> BROKER.topics().startingWith(scene.id + separator).stream())
                        .toList());
    }
}
