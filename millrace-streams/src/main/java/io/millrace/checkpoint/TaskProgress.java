package io.millrace.checkpoint;

import io.millrace.time.EventClock;
import io.millrace.time.Look;
import io.millrace.time.NameHash;
import io.millrace.time.TaskTimes;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * All that a task needs, beside its stores, to go on from a commit.
 *
 * @param inputs without the partitions in which it has no position yet
 * @param emittedMs by store, the close time up to which final results have been emitted. Kafka Streams commits the same.
 */
public record TaskProgress(Map<TopicPartition, InputPosition> inputs, TaskTimes times, Map<String, Long> emittedMs) {
    public static final TaskProgress NONE = new TaskProgress(Map.of(), TaskTimes.NONE, Map.of());

    /** What is known of a task whose offsets a tool has set, until it has judged that and committed. */
    public static final TaskProgress MOVED = new TaskProgress(Map.of(), TaskTimes.NONE.rewound(0), Map.of());

    /** The same, with a start at these offsets in the partitions that have no position. */
    public TaskProgress orStartingAt(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, InputPosition> all = new HashMap<>(inputs);
        offsets.forEach((input, offset) -> all.putIfAbsent(input, InputPosition.at(offset)));
        return new TaskProgress(all, times, emittedMs);
    }

    /** The next offset to process in each input. */
    public Map<TopicPartition, Long> offsets() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        inputs.forEach((input, position) -> offsets.put(input, position.offset()));
        return offsets;
    }

    /** The highest plausible timestamp of its input. */
    public long streamTimeMs() {
        return inputs.values().stream()
                .mapToLong(InputPosition::plausibleTimeMs)
                .max()
                .orElse(EventClock.UNKNOWN);
    }

    /** The time by which a store expires its rows: its own, its operator's, or else stream time. */
    public long storeTimeMs(String store) {
        NameHash name = NameHash.of(store);
        TaskTimes.Clock clock = times.clocks().get(name);
        // With all times erased, the rows themselves say what had expired.
        long guessMs =
                times.rewinds().pending() && streamTimeMs() == EventClock.UNKNOWN ? Long.MAX_VALUE : streamTimeMs();
        return times.storeTimesMs().getOrDefault(name, clock == null ? guessMs : clock.nowMs());
    }

    /** Whether that time was committed, and is no guess. */
    public boolean hasStoreTime(String store) {
        return times.storeTimesMs().containsKey(NameHash.of(store));
    }

    /** Puts the commits of the partitions' readers beside their ends, which were read after those. */
    public static Look look(long atMs, Map<TopicPartition, TaskProgress> commits, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Look.Partition> partitions = new HashMap<>();
        ends.forEach((partition, end) -> {
            TaskProgress reader = commits.getOrDefault(partition, NONE);
            InputPosition position = reader.inputs.get(partition);
            // An offset beyond the end is from before the topic was recreated.
            partitions.put(
                    partition,
                    position == null || position.offset() > end
                            ? new Look.Partition(
                                    -1, EventClock.UNKNOWN, position == null ? reader.times : TaskTimes.NONE, end, atMs)
                            : new Look.Partition(
                                    position.offset(), position.plausibleTimeMs(), reader.times, end, atMs));
        });
        return new Look(atMs, partitions);
    }
}
