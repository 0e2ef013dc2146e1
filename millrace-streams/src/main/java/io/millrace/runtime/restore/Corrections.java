package io.millrace.runtime.restore;

import io.millrace.state.LogTurn;
import io.millrace.state.StateChanges.Stage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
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

    /** Hands each over once. Takes the task's logs in the order in which their stores were opened. */
    List<Stage> takeStages(Collection<TopicPartition> logs, Function<TopicPartition, LogTurn> turns) {
        List<TopicPartition> corrected =
                logs.stream().filter(byLog::containsKey).toList();
        List<Stage> stages = new ArrayList<>();
        corrected.forEach(log -> addStage(log, true, stages));
        corrected.stream().sorted(Comparator.comparing(turns).reversed()).forEach(log -> addStage(log, false, stages));
        byLog.clear();
        return stages;
    }

    private void addStage(TopicPartition log, boolean undoesDeletions, List<Stage> stages) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (Correction correction : byLog.getOrDefault(log, Map.of()).values()) {
            if (correction.undoesDeletion == undoesDeletions) {
                records.add(correction.record);
            }
        }
        Collections.reverse(records);
        if (!records.isEmpty()) {
            stages.add(records::forEach);
        }
    }
}
