package io.millrace.bench;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Tally;
import io.millrace.bench.workload.Ports;
import io.millrace.broker.LocalBroker;
import io.millrace.broker.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The broker, in a process of its own, and all that is done to it outside the measured time. */
final class Cluster implements AutoCloseable {
    static final int PARTITIONS = 4;
    private static final List<String> INPUTS = List.of(Ports.LEFT, Ports.RIGHT);
    private static final Duration READ_WITHIN = Duration.ofMinutes(10);

    private final LocalBroker broker = LocalBroker.fork();
    private final Topics topics = broker.topics();
    private final int partitions;

    Cluster(int partitions) {
        this.partitions = partitions;
    }

    /** The inputs, and the internal topics that the application both writes and consumes. */
    static List<String> topicsReadBy(String applicationId, Topics topics) {
        Stream<String> internal = topics.startingWith(applicationId + "-").stream();
        return Stream.concat(INPUTS.stream(), internal.filter(topic -> !topic.endsWith("-changelog")))
                .toList();
    }

    String bootstrapServers() {
        return broker.bootstrapServers();
    }

    /**
     * Writes the input, then reads it back in a group and opens a transactional producer. The engine that runs first
     * thus finds the broker as warm as the next one does, with both coordinators loaded.
     */
    void load(Stream<Event> events) {
        INPUTS.forEach(topic -> broker.createTopic(topic, partitions));
        write(events, event -> event.right() ? Ports.RIGHT : Ports.LEFT, INPUTS);
        try (var producer = producer(Map.of("transactional.id", "warm-up"))) {
            producer.initTransactions();
        }
    }

    void createChangelog(String name) {
        broker.createTopic(name, partitions, Map.of("cleanup.policy", "compact"));
    }

    void fillChangelog(String name, Stream<Event> events) {
        createChangelog(name);
        write(events, event -> name, List.of(name));
    }

    private void write(Stream<Event> events, Function<Event, String> topicOf, List<String> names) {
        var sent = new AtomicLong();
        try (var producer = producer(Map.of("batch.size", 128 << 10, "linger.ms", 50, "buffer.memory", 256 << 20))) {
            events.forEach(event -> {
                var unused = producer.send(new ProducerRecord<>(
                        topicOf.apply(event), null, event.timestampMs(), event.key(), event.value()));
                sent.incrementAndGet();
            });
        }
        long taken = read(names, Tally.everyRecord());
        if (taken != sent.get()) {
            throw new BenchException("The broker took %d of %d records. Check that the temporary directory has room."
                    .formatted(taken, sent.get()));
        }
    }

    /** Sends each event when the wall clock reaches its timestamp, as a producer with default settings. */
    void sendLive(Stream<Event> events) {
        try (var producer = producer(Map.of())) {
            events.forEach(event -> {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(event.timestampMs() - System.currentTimeMillis()));
                var unused = producer.send(new ProducerRecord<>(
                        event.right() ? Ports.RIGHT : Ports.LEFT,
                        null,
                        event.timestampMs(),
                        event.key(),
                        event.value()));
            });
        }
    }

    void unload() {
        delete(INPUTS);
    }

    void createOutput() {
        broker.createTopic(Ports.OUTPUT, partitions);
    }

    /** Adds the committed output to {@code tally}, and returns the number of its records. */
    long readOutput(Tally tally) {
        return read(List.of(Ports.OUTPUT), tally);
    }

    long uncommitted(String applicationId) {
        return topics.uncommitted(applicationId, topicsReadBy(applicationId, topics));
    }

    /** How much the application wrote to changelogs and repartition topics. Includes transaction markers. */
    long internalRecords(String applicationId) {
        return topics.endOffsets(topics.startingWith(applicationId + "-")).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** The logs that an application writes: its output, its internal topics and the offsets of its group. */
    BrokerLog logOf(String applicationId) throws IOException {
        return BrokerLog.of(
                broker.logDirectory(1),
                topic -> topic.startsWith(applicationId + "-")
                        || topic.equals(Ports.OUTPUT)
                        || topic.equals("__consumer_offsets"));
    }

    long brokerCpuNanos() {
        return Usage.cpuNanosOf(broker.process(1).handle());
    }

    void deleteTraces(String applicationId) {
        delete(topics.startingWith(applicationId + "-"));
        delete(List.of(Ports.OUTPUT));
    }

    private void delete(List<String> names) {
        topics.delete(names);
        // A name is used again at once, which the broker must not take for the old topic.
        while (topics.startingWith("").stream().anyMatch(names::contains)) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    private KafkaProducer<String, String> producer(Map<String, Object> settings) {
        var all = new HashMap<>(settings);
        all.put("bootstrap.servers", bootstrapServers());
        return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    }

    private long read(Collection<String> names, Tally tally) {
        Map<TopicPartition, Long> ends = topics.endOffsets(names);
        Map<String, Object> settings = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                bootstrapServers(),
                ConsumerConfig.GROUP_ID_CONFIG,
                "reader",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false,
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                10_000);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(ends.keySet());
            consumer.seekToBeginning(ends.keySet());
            long records = 0;
            long startNanos = System.nanoTime();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (System.nanoTime() - startNanos > READ_WITHIN.toNanos()) {
                    throw new BenchException("Cannot read " + names + " to the end. Was a transaction left open?");
                }
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    tally.add(record.key(), record.value());
                    records++;
                }
            }
            consumer.commitSync();
            return records;
        }
    }

    @Override
    public void close() {
        broker.close();
    }
}
