package io.millrace.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A record as text. Keys begin with a letter that decides their partition, and each input value is unique or null. */
record Event(String key, String value, long timestampMs, int partition) {
    static Event of(ConsumerRecord<byte[], byte[]> record, Function<byte[], String> values) {
        return new Event(
                text(record.key()),
                record.value() == null ? null : values.apply(record.value()),
                record.timestamp(),
                record.partition());
    }

    static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    static int partitionOf(String key, int partitions) {
        return key.charAt(0) % partitions;
    }
}
