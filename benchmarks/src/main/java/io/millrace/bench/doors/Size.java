package io.millrace.bench.doors;

import io.millrace.bench.BenchException;
import io.millrace.broker.LocalBroker;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The input: a topic of rows, and one of events that each name a row. Every key of the events has some in each of
 * {@value #WINDOWS} windows, and those make one session.
 */
enum Size {
    SMALL(10_000, 1_000),
    /** More than the heap holds. */
    LARGE(1_000_000, 30_000);

    static final int PARTITIONS = 4;
    static final int EVENTS = 300_000;
    static final int WINDOWS = 10;
    static final Duration WINDOW = Duration.ofMinutes(1);
    static final Duration SESSION_GAP = Duration.ofSeconds(20);
    /** Of the event that ends each partition, and closes all windows before it. */
    static final String LAST_KEY = "last";

    private static final int ROW_BYTES = 200;

    final int rows;
    final int eventKeys;

    Size(int rows, int eventKeys) {
        this.rows = rows;
        this.eventKeys = eventKeys;
    }

    String rowsTopic() {
        return "rows-" + this;
    }

    String eventsTopic() {
        return "events-" + this;
    }

    /** Keys sort as their numbers do. */
    static String key(int number) {
        return Integer.toString(100_000_000 + number);
    }

    void load(LocalBroker broker) {
        broker.createTopic(rowsTopic(), PARTITIONS);
        broker.createTopic(eventsTopic(), PARTITIONS);
        var random = new SplittableRandom(1);
        Map<String, Object> settings =
                Map.of("bootstrap.servers", broker.bootstrapServers(), "batch.size", 128 << 10, "linger.ms", 50);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int row = 0; row < rows; row++) {
                var unused = producer.send(new ProducerRecord<>(rowsTopic(), null, 0L, key(row), letters(random)));
            }
            int perWindow = EVENTS / WINDOWS;
            for (int event = 0; event < EVENTS; event++) {
                long timeMs =
                        event / perWindow * WINDOW.toMillis() + event % perWindow * SESSION_GAP.toMillis() / perWindow;
                var unused = producer.send(new ProducerRecord<>(
                        eventsTopic(), null, timeMs, key(event % eventKeys), key(random.nextInt(rows))));
            }
            for (int partition = 0; partition < PARTITIONS; partition++) {
                var unused = producer.send(
                        new ProducerRecord<>(eventsTopic(), partition, WINDOWS * WINDOW.toMillis(), LAST_KEY, key(0)));
            }
        }
        long taken = broker.topics().endOffsets(List.of(rowsTopic(), eventsTopic())).values().stream()
                .mapToLong(Long::longValue)
                .sum();
        if (taken != (long) rows + EVENTS + PARTITIONS) {
            throw new BenchException("The broker did not take all input. Check that the temporary directory has room.");
        }
    }

    private static String letters(SplittableRandom random) {
        char[] letters = new char[ROW_BYTES];
        for (int i = 0; i < letters.length; i++) {
            letters[i] = (char) ('a' + random.nextInt(26));
        }
        return new String(letters);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
