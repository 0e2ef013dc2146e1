package io.millrace.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.broker.LocalBroker;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads what the application has committed to the changelogs of its stores. */
final class Changelogs {
    private static final String BASKETS = Shop.ID + "-" + Shop.BASKETS + "-changelog";
    private static final String VISITS = Shop.ID + "-" + Shop.VISITS + "-changelog";

    /** A window's key ends with its start and a sequence number. */
    private static final int WINDOW_SUFFIX = Long.BYTES + Integer.BYTES;

    private Changelogs() {}

    /** Every write, in the order of its row. The application must have stopped. */
    static List<Update> read(LocalBroker broker, Duration within) {
        Map<TopicPartition, Long> ends = broker.topics().endOffsets(List.of(BASKETS, VISITS));
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker.bootstrapServers(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                100);
        var writes = new ArrayList<Update>();
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new StringDeserializer())) {
            consumer.assign(ends.keySet());
            long startNanos = System.nanoTime();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (System.nanoTime() - startNanos > within.toNanos()) {
                    throw new SoakFailure(
                            "A transaction is still open in a changelog, although all processes have closed.");
                }
                for (var record : consumer.poll(Duration.ofMillis(50))) {
                    String row = rowOf(record);
                    writes.add(record.value() == null ? Update.deletion(row) : Update.parse(row, record.value()));
                }
            }
        }
        return writes;
    }

    private static String rowOf(ConsumerRecord<byte[], String> record) {
        byte[] key = record.key();
        if (record.topic().equals(BASKETS)) {
            return Update.basket(new String(key, UTF_8));
        }
        int length = key.length - WINDOW_SUFFIX;
        return Update.window(
                new String(key, 0, length, UTF_8), ByteBuffer.wrap(key).getLong(length));
    }
}
