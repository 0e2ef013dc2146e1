package io.millrace.testing;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.plan.Subtopology;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.task.Seal;
import io.millrace.task.Task;
import io.millrace.task.TaskEnvironment;
import io.millrace.task.TaskStores;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** One task and its stores, with what a runtime would do for it: restore, feed and commit. */
final class DrivenTask {
    private final TaskId id;
    private final Subtopology subtopology;
    private final TaskEnvironment environment;
    private final MemoryTopics topics;
    private final Map<String, StoreLog> logs;

    private final Set<TopicPartition> partitions = new LinkedHashSet<>();
    private final Map<String, Boolean> readsByTopic = new HashMap<>();
    private TaskProgress committed = TaskProgress.NONE;
    private @Nullable Task task;

    DrivenTask(TaskId id, Subtopology subtopology, TaskEnvironment environment, MemoryTopics topics) {
        this.id = id;
        this.subtopology = subtopology;
        this.environment = environment;
        this.topics = topics;
        this.logs = subtopology.logs();
        subtopology.namedTopics().forEach(topic -> partitions.add(partitionOf(topic)));
    }

    /** Restores the stores from their logs, and resumes from the last commit. Global stores process their topics anew. */
    void start(long nowMs) {
        if (id.equals(TaskEnvironment.GLOBAL_TASK)) {
            committed = TaskProgress.NONE;
        }
        TaskStores stores = TaskStores.open(id, subtopology, environment);
        Map<TopicPartition, LogPosition> restored = logPositions(nowMs);
        restored.values().removeIf(position -> position.nextOffset() == 0);
        if (!committed.inputs().isEmpty()) {
            stores.limitRestoredTime(committed);
        }
        restored.forEach((log, end) -> {
            var records = topics.read(log.topic(), 0, end.nextOffset());
            stores.state()
                    .restore(
                            log,
                            stores.skippedIn(log.topic())
                                    .map(skipped -> skipped.removeFrom(records))
                                    .orElse(records));
        });
        if (!restored.isEmpty()) {
            stores.state().confirm(restored);
        }
        task = Task.start(stores, partitions, committed, topics, nowMs);
        task.realTimeIs(System.currentTimeMillis());
        for (TopicPartition partition : partitions) {
            add(
                    partition,
                    topics.read(partition.topic(), committedOffset(partition), topics.endOffset(partition.topic())));
        }
    }

    boolean reads(String topic) {
        return readsByTopic.computeIfAbsent(
                topic,
                name -> subtopology.sourceOf(name).isPresent()
                        && (subtopology.namedTopics().contains(name)
                                || !environment.plan().isInternal(name)));
    }

    void add(ConsumerRecord<byte[], byte[]> record) {
        TopicPartition partition = partitionOf(record.topic());
        if (partitions.add(partition)) {
            running().addInput(partition, null);
        }
        add(partition, List.of(record));
    }

    private void add(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
        if (!records.isEmpty()) {
            running().add(partition, records, new OffsetAndMetadata(topics.endOffset(partition.topic())));
        }
        running().reportLag(partition, OptionalLong.of(0));
    }

    /** Processes and commits one record. Returns whether there was one that did not have to wait. */
    boolean step(long nowMs) {
        return step(nowMs, true);
    }

    boolean step(long nowMs, boolean commits) {
        if (!running().hasRecords()) {
            return false;
        }
        try {
            boolean processed = running().process(nowMs, 1) > 0;
            if (commits) {
                commit(nowMs);
            }
            return processed;
        } finally {
            running().skipFailure();
        }
    }

    /** Lets the clocks move that wait for what others hold. Returns whether any did. */
    boolean keepTime(long nowMs, boolean commits) {
        try {
            boolean moved = running().keepTime(nowMs);
            if (moved && commits) {
                commit(nowMs);
            }
            return moved;
        } finally {
            running().skipFailure();
        }
    }

    /** Does some of what timers and calls have made due. Returns whether there was anything. */
    boolean work(long nowMs, boolean commits) {
        try {
            boolean worked = running().work(nowMs);
            if (worked && commits) {
                commit(nowMs);
            }
            return worked;
        } finally {
            running().skipFailure();
        }
    }

    long nextWorkMs() {
        return running().nextWorkMs();
    }

    void punctuate(long nowMs) {
        try {
            running().punctuate(nowMs);
            commit(nowMs);
        } finally {
            running().skipFailure();
        }
    }

    void commit(long nowMs) {
        Seal seal = running().seal();
        Consumer<ProducerRecord<byte[], byte[]>> changelog = record -> topics.send(record, null);
        seal.changes().forEach(changelog);
        committed = seal.progress();
        // No driver reads its local state again, so it need not know where its logs stand.
        running().confirm(Map.of());
    }

    private Map<TopicPartition, LogPosition> logPositions(long nowMs) {
        Map<TopicPartition, LogPosition> logPositions = new HashMap<>();
        for (StoreLog log : logs.values()) {
            TopicPartition partition = partitionOf(log.topic());
            long nextOffset = log.written() ? topics.endOffset(log.topic()) : committedOffset(partition);
            logPositions.put(partition, new LogPosition(nextOffset, Uuid.ZERO_UUID, nowMs));
        }
        return logPositions;
    }

    private long committedOffset(TopicPartition partition) {
        return committed.offsets().getOrDefault(partition, 0L);
    }

    Map<String, StateStore> stores() {
        return running().stores().stores();
    }

    /** Closes the processors and deletes the state. The closed stores stay at hand. */
    void stop() {
        if (task != null) {
            try {
                task.close();
            } finally {
                task.stores().meters().hide();
                task.stores().state().wipe();
            }
        }
    }

    private Task running() {
        return Objects.requireNonNull(task);
    }

    private static TopicPartition partitionOf(String topic) {
        return new TopicPartition(topic, 0);
    }
}
