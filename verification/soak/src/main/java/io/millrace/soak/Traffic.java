package io.millrace.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Writes steady input from a thread of its own, and collects the committed output. Both are kept for the audit. */
final class Traffic implements AutoCloseable {
    private static final int EVENTS_PER_TICK = 20;

    private final KafkaProducer<String, String> producer;
    private final KafkaConsumer<String, String> consumer;
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final Random random;
    private final List<Event> events = new ArrayList<>();
    private final List<Update> updates = new ArrayList<>();

    /** Two bits for each event: one for its basket's update and one for its window's. */
    private final BitSet answered = new BitSet();

    private volatile @Nullable Exception sendFailure;

    Traffic(String bootstrapServers, long seed) {
        random = new Random(seed);
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", bootstrapServers, "delivery.timeout.ms", Integer.MAX_VALUE),
                new StringSerializer(),
                new StringSerializer());
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        bootstrapServers,
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "fetch.min.bytes",
                        1 << 20,
                        "fetch.max.wait.ms",
                        100),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.assign(IntStream.range(0, Shop.PARTITIONS)
                .mapToObj(partition -> new TopicPartition(Shop.OUTPUT, partition))
                .toList());
        var unused =
                clock.scheduleAtFixedRate(this::tick, 0, EVENTS_PER_TICK * Event.SPACING_MS, TimeUnit.MILLISECONDS);
    }

    private synchronized void tick() {
        for (int i = 0; i < EVENTS_PER_TICK; i++) {
            send(Event.draw(events.size(), random));
        }
    }

    /** Ends the input with a checkout for every customer, which shows what their baskets hold. */
    void finish() throws InterruptedException {
        clock.shutdown();
        clock.awaitTermination(1, TimeUnit.MINUTES);
        for (int customer = 0; customer < Event.CUSTOMERS; customer++) {
            send(new Event(sent(), customer, true, Event.timeAt(sent())));
        }
    }

    private synchronized void send(Event event) {
        events.add(event);
        var record = new ProducerRecord<>(Shop.INPUT, null, event.timestampMs(), event.shop(), event.text());
        var unused = producer.send(record, (metadata, error) -> {
            if (error != null) {
                sendFailure = error;
            }
        });
    }

    synchronized int sent() {
        return events.size();
    }

    synchronized List<Event> events() {
        return List.copyOf(events);
    }

    /** Waits a moment for output. */
    void read() {
        if (sendFailure != null) {
            throw new IllegalStateException("The broker refused input.", sendFailure);
        }
        for (var record : consumer.poll(Duration.ofMillis(50))) {
            Update update = Update.parse(record.key(), record.value());
            updates.add(update);
            answered.set(2 * update.cause() + (update.row().startsWith(Update.basket("")) ? 0 : 1));
        }
    }

    /** The first event for which an update is missing. */
    int firstUnanswered() {
        return answered.nextClearBit(0) / 2;
    }

    boolean hasRead(Map<TopicPartition, Long> ends) {
        return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
    }

    List<Update> updates() {
        return updates;
    }

    @Override
    public void close() {
        clock.shutdownNow();
        producer.close(Duration.ZERO);
        consumer.close();
    }
}
