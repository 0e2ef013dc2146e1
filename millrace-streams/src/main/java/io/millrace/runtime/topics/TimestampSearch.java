package io.millrace.runtime.topics;

import io.millrace.kafka.Fetched;
import io.millrace.kafka.LogReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds where a changelog's records reach a time, by reading them. The brokers' own search stops at the first marker of
 * a transaction whose wall-clock time is that late, and in a replay of old data that is every marker.
 */
final class TimestampSearch {
    /** What is left is read in the next round. */
    private static final long MAX_MS = 5_000;

    private static final long POLL_MS = 200;

    private TimestampSearch() {}

    /**
     * The offset of each partition's first record at or after its time, or as far as it has come without finding one.
     *
     * @param offsets before which there is no such record
     */
    static Map<TopicPartition, Long> from(
            Map<TopicPartition, Long> offsets,
            Map<TopicPartition, Long> timesMs,
            LogReader reader,
            LongSupplier clock) {
        Map<TopicPartition, Long> reached = new HashMap<>(offsets);
        Set<TopicPartition> open = new HashSet<>(offsets.keySet());
        offsets.forEach(reader::read);
        long startMs = clock.getAsLong();
        long movedAtMs = startMs;
        for (long nowMs = startMs;
                !open.isEmpty() && nowMs - startMs < MAX_MS && nowMs - movedAtMs < MAX_MS / 5;
                nowMs = clock.getAsLong()) {
            for (Fetched fetched : reader.poll(POLL_MS)) {
                TopicPartition log = fetched.partition();
                long timeMs = Objects.requireNonNull(timesMs.get(log));
                OptionalLong found = fetched.records().stream()
                        .filter(record -> record.timestamp() >= timeMs)
                        .mapToLong(ConsumerRecord::offset)
                        .findFirst();
                if (found.isPresent()) {
                    open.remove(log);
                    reader.stop(log);
                }
                long offset = found.orElse(fetched.next().offset());
                if (!Objects.equals(reached.put(log, offset), offset)) {
                    movedAtMs = clock.getAsLong();
                }
            }
        }
        return reached;
    }
}
