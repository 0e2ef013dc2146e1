package io.millrace.testing;

import io.millrace.plan.NodeSpec;
import io.millrace.plan.Subtopology;
import io.millrace.task.Outbox;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** The topics of one driver, each with one partition. What they hold is bounded only by what the test sends. */
final class MemoryTopics implements Outbox {
    private final boolean keepsHistory;
    private final Deque<ProducerRecord<byte[], byte[]>> sent = new ArrayDeque<>();
    private final Map<String, Queue<ProducerRecord<byte[], byte[]>>> unread = new HashMap<>();
    private final Subtopology readers;
    private final Map<String, Counter> countersByTopic = new HashMap<>();
    private final Map<Pattern, Counter> countersByPattern = new HashMap<>();
    private final Map<String, List<ConsumerRecord<byte[], byte[]>>> history = new HashMap<>();

    /** @param keepsHistory whether records can be read again, as restoring needs */
    MemoryTopics(Subtopology readers, boolean keepsHistory) {
        this.readers = readers;
        this.keepsHistory = keepsHistory;
    }

    @Override
    public void send(ProducerRecord<byte[], byte[]> record, @Nullable SendFailureHandler onFailure) {
        sent.add(new ProducerRecord<>(
                record.topic(),
                record.partition(),
                record.timestamp(),
                copy(record.key()),
                copy(record.value()),
                record.headers()));
    }

    @Override
    public int partitionCount(String topic) {
        return 1;
    }

    /** Makes the oldest record that was sent readable as output, and returns it; null if there is none. */
    @Nullable
    ProducerRecord<byte[], byte[]> deliverNext() {
        ProducerRecord<byte[], byte[]> record = sent.poll();
        if (record != null) {
            unread.computeIfAbsent(record.topic(), topic -> new ArrayDeque<>()).add(record);
        }
        return record;
    }

    /** The output that the test has not read, or null if the topic never had any. */
    @Nullable
    Queue<ProducerRecord<byte[], byte[]>> unread(String topic) {
        return unread.get(topic);
    }

    Set<String> producedTopics() {
        return Collections.unmodifiableSet(unread.keySet());
    }

    /** Returns the record as a consumer would get it, but with the very arrays: tests compare those by identity. */
    ConsumerRecord<byte[], byte[]> append(
            String topic, long timestampMs, byte @Nullable [] key, byte @Nullable [] value, Headers headers) {
        long offset = counter(topic).nextOffset++;
        if (keepsHistory) {
            history.computeIfAbsent(topic, name -> new ArrayList<>())
                    .add(fetched(topic, offset, timestampMs, copy(key), copy(value), headers));
        }
        return fetched(topic, offset, timestampMs, key, value, headers);
    }

    long endOffset(String topic) {
        return counter(topic).nextOffset;
    }

    /** Topics that match one source's pattern share their offsets, as they do in the driver of Kafka Streams. */
    private Counter counter(String topic) {
        return countersByTopic.computeIfAbsent(
                topic,
                name -> readers.sourceOf(name)
                        .map(NodeSpec.Source::pattern)
                        .map(pattern -> countersByPattern.computeIfAbsent(pattern, first -> new Counter()))
                        .orElseGet(Counter::new));
    }

    List<ConsumerRecord<byte[], byte[]>> read(String topic, long fromOffset, long toOffset) {
        return history.getOrDefault(topic, List.of()).stream()
                .filter(record -> record.offset() >= fromOffset && record.offset() < toOffset)
                .map(record -> fetched(
                        topic,
                        record.offset(),
                        record.timestamp(),
                        copy(record.key()),
                        copy(record.value()),
                        record.headers()))
                .toList();
    }

    /** Every reader gets headers of its own, since processing changes them in place. */
    private static ConsumerRecord<byte[], byte[]> fetched(
            String topic,
            long offset,
            long timestampMs,
            byte @Nullable [] key,
            byte @Nullable [] value,
            Headers headers) {
        return new ConsumerRecord<>(
                topic,
                0,
                offset,
                timestampMs,
                TimestampType.CREATE_TIME,
                key == null ? ConsumerRecord.NULL_SIZE : key.length,
                value == null ? ConsumerRecord.NULL_SIZE : value.length,
                key,
                value,
                new RecordHeaders(headers),
                Optional.empty());
    }

    static byte @Nullable [] copy(byte @Nullable [] bytes) {
        return bytes == null ? null : bytes.clone();
    }

    private static final class Counter {
        long nextOffset;
    }
}
