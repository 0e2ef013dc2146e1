package io.millrace.state.memory;

import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.state.changelog.StoreProgress;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** From where a task's logs must be read. One that stores share is read from the point that the furthest behind needs. */
final class EarliestPositions {
    private final Map<String, Map<Integer, LogPosition>> byTopic = new HashMap<>();

    void include(StoreLog log, StoreProgress progress) {
        byTopic.merge(log.topic(), new HashMap<>(progress.positions), EarliestPositions::earlierOfBoth);
    }

    /** A partition that any of its stores has no position in is left out. */
    Map<TopicPartition, LogPosition> byPartition() {
        Map<TopicPartition, LogPosition> all = new HashMap<>();
        byTopic.forEach((topic, partitions) ->
                partitions.forEach((partition, position) -> all.put(new TopicPartition(topic, partition), position)));
        return all;
    }

    private static Map<Integer, LogPosition> earlierOfBoth(
            Map<Integer, LogPosition> one, Map<Integer, LogPosition> other) {
        one.keySet().retainAll(other.keySet());
        other.forEach((partition, theirs) -> one.computeIfPresent(
                partition, (key, ours) -> ours.nextOffset() <= theirs.nextOffset() ? ours : theirs));
        return one;
    }
}
