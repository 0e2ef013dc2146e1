package io.millrace.checkpoint;

import io.millrace.time.EventClock;
import io.millrace.time.NameHash;
import io.millrace.time.TaskTimes;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Reads the entries in which the first release kept a task's checkpoint. The task's next commit replaces them. */
final class FirstReleaseMetadata {
    /** Holds the offset that the other entries were committed with. */
    static final String SIGNATURE = "~o1";

    private FirstReleaseMetadata() {}

    static Optional<TaskCheckpoint> read(TopicPartition input, OffsetAndMetadata commit, CommitMetadata metadata) {
        Map<String, Long> entries = metadata.entries();
        Long offset = entries.get(SIGNATURE);
        if (offset == null) {
            return Optional.empty();
        }
        // Once Kafka Streams has moved the offset on, the partition's time is no longer that of the entries.
        long timeMs = metadata.partitionTimeMs();
        InputPosition position = offset == commit.offset()
                ? new InputPosition(offset, commit.leaderEpoch(), timeMs, entries.getOrDefault("~t1", timeMs))
                : InputPosition.at(offset);
        TaskTimes times = TaskTimes.of(
                byName(
                        entries,
                        "~c1",
                        hash -> new TaskTimes.Clock(
                                figure(entries, "~c1", hash),
                                Math.max(figure(entries, "~c1", hash), figure(entries, "~s1", hash)))),
                byName(entries, "~k1", hash -> figure(entries, "~k1", hash)));
        Long partitions = entries.getOrDefault("~n1", entries.get("~p1"));
        return Optional.of(new TaskCheckpoint(
                new TaskProgress(Map.of(input, position), times, metadata.emittedMs()),
                Map.of(),
                partitions == null ? Map.of() : Map.of(input.topic(), partitions.intValue()),
                TaskCheckpoint.NO_TOPIC_IDS));
    }

    /** An entry's name is its kind and then a {@link NameHash} in Base64. */
    private static <V> Map<NameHash, V> byName(Map<String, Long> entries, String kind, Function<String, V> value) {
        return entries.keySet().stream()
                .filter(name -> name.startsWith(kind))
                .map(name -> name.substring(kind.length()))
                .collect(Collectors.toMap(
                        hash -> NameHash.read(
                                ByteBuffer.wrap(Base64.getDecoder().decode(hash))),
                        value));
    }

    private static long figure(Map<String, Long> entries, String kind, String hash) {
        return entries.getOrDefault(kind + hash, EventClock.UNKNOWN);
    }
}
