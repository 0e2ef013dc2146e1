package io.millrace.runtime.restore;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;

/**
 * The changelog records that undo a task's strays. They go out in the reverse of a commit's order, so if they break off in
 * turn, what still stands is an early part of that commit.
 */
final class Corrections {
    private record Correction(boolean undoesDeletion, ProducerRecord<byte[], byte[]> record) {}

    /** One for each row that a stray touched, and so no more than its writer held uncommitted. */
    private final Map<TopicPartition, Map<Bytes, Correction>> byLog = new HashMap<>();

    void add(ConsumerRecord<byte[], byte[]> stray, ProducerRecord<byte[], byte[]> correction) {
        byLog.computeIfAbsent(new TopicPartition(stray.topic(), stray.partition()), first -> new LinkedHashMap<>())
                .put(Bytes.wrap(stray.key()), new Correction(stray.value() == null, correction));
    }

    boolean isEmpty() {
        return byLog.isEmpty();
    }

    /** Hands each over once: first those that undo deletions, then those that undo puts. */
    List<ProducerRecord<byte[], byte[]>> take() {
        List<Correction> all = new ArrayList<>();
        byLog.values().forEach(corrections -> all.addAll(corrections.values()));
        byLog.clear();
        all.sort(Comparator.comparing(Correction::undoesDeletion));
        Collections.reverse(all);
        return all.stream().map(Correction::record).toList();
    }
}
