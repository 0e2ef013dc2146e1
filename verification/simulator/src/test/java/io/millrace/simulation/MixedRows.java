package io.millrace.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.plan.Subtopology;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds the keys of which a task may have gone on with windows of two moments: from half a commit without transactions,
 * or from a changelog that has both the first run and part of a replay. It also finds those of which a task has gone on
 * with a row that a former owner wrote over its successor's.
 */
final class MixedRows {
    /** A window's start and sequence follow its key. */
    private static final int SUFFIX_BYTES = Long.BYTES + Integer.BYTES;

    private final World world;
    private final Map<String, Subtopology> writers = new HashMap<>();
    private final Set<String> keys = new HashSet<>();

    /** By changelog, the keys of a commit that has yet to reach its offsets. */
    private final Map<TopicPartition, Set<String>> halfCommitted = new HashMap<>();

    /** Where each changelog ended when the input was rewound. */
    private final Map<TopicPartition, Long> replayFrom = new HashMap<>();

    /** By changelog, the first letters of the keys that a former owner has written. */
    private final Map<TopicPartition, Set<Character>> overwritten = new HashMap<>();

    private final Set<Character> staleKeys = new HashSet<>();

    MixedRows(World world) {
        this.world = world;
        world.plan
                .subtopologies()
                .values()
                .forEach(tasks -> tasks.logs().values().forEach(log -> writers.put(log.topic(), tasks)));
    }

    Set<String> keys() {
        return keys;
    }

    /** By their first letters. */
    Set<Character> staleKeys() {
        return staleKeys;
    }

    void onOverwrite(TopicPartition log, byte[] key) {
        overwritten.computeIfAbsent(log, first -> new HashSet<>()).add((char) key[0]);
    }

    void onAppend(TopicPartition partition, byte[] key) {
        if (writers.containsKey(partition.topic())) {
            halfCommitted.computeIfAbsent(partition, first -> new HashSet<>()).add(keyIn(key));
        }
    }

    void onOffsets(Collection<TopicPartition> inputs) {
        for (TopicPartition input : inputs) {
            halfCommitted
                    .keySet()
                    .removeIf(log -> log.partition() == input.partition()
                            && writers.get(log.topic()).sourceOf(input.topic()).isPresent());
        }
    }

    void onRewind() {
        for (String topic : writers.keySet()) {
            for (int partition = 0; partition < world.setup.partitions(); partition++) {
                TopicPartition log = new TopicPartition(topic, partition);
                replayFrom.put(log, world.cluster.log(log).highWatermark());
            }
        }
    }

    void onResume(TopicPartition log) {
        keys.addAll(halfCommitted.getOrDefault(log, Set.of()));
        staleKeys.addAll(overwritten.getOrDefault(log, Set.of()));
        if (replayFrom.containsKey(log)) {
            world.cluster.log(log).history(Long.MAX_VALUE).stream()
                    .filter(record -> record.offset() >= replayFrom.get(log))
                    .forEach(record -> keys.add(keyIn(record.key())));
        }
    }

    private static String keyIn(byte[] windowKey) {
        return new String(windowKey, 0, Math.max(0, windowKey.length - SUFFIX_BYTES), UTF_8);
    }
}
