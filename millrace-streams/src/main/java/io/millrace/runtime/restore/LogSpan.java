package io.millrace.runtime.restore;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.state.LogPosition;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The part of a log's partition that a store must reflect, as the cluster had it at one moment. */
public record LogSpan(Uuid topicId, long start, long end, long tombstoneLifeMs) {
    /** The brokers' default, for a topic whose settings cannot be read. */
    private static final long USUAL_TOMBSTONE_LIFE_MS = Duration.ofDays(1).toMillis();

    public static CompletableFuture<Map<TopicPartition, LogSpan>> lookUp(
            ClusterAdmin admin,
            Map<String, ClusterAdmin.TopicInfo> topics,
            Set<TopicPartition> partitions,
            IsolationLevel isolation) {
        if (partitions.isEmpty()) {
            return CompletableFuture.completedFuture(Map.of());
        }
        for (TopicPartition partition : partitions) {
            if (!topics.containsKey(partition.topic())) {
                throw new UnknownTopicOrPartitionException("The topic %s does not exist.".formatted(partition.topic()));
            }
        }
        CompletableFuture<Map<TopicPartition, Long>> starts = admin.startOffsets(partitions);
        CompletableFuture<Map<TopicPartition, Long>> ends = admin.endOffsets(partitions, isolation);
        CompletableFuture<Map<String, ClusterAdmin.TopicLimits>> limits = admin.limits(topics.keySet());
        return CompletableFuture.allOf(starts, ends, limits)
                .thenApply(done -> partitions.stream()
                        .collect(Collectors.toMap(
                                partition -> partition,
                                partition -> new LogSpan(
                                        Objects.requireNonNull(topics.get(partition.topic()))
                                                .id(),
                                        Objects.requireNonNull(starts.join().get(partition)),
                                        Objects.requireNonNull(ends.join().get(partition)),
                                        Optional.ofNullable(limits.join().get(partition.topic()))
                                                .map(ClusterAdmin.TopicLimits::tombstoneLifeMs)
                                                .orElse(USUAL_TOMBSTONE_LIFE_MS)))));
    }

    LogSpan endingAt(long offset) {
        return new LogSpan(topicId, start, offset, tombstoneLifeMs);
    }

    /** Whether retention has removed records, so that files may hold rows which the log no longer has. */
    boolean hasLostItsStart() {
        return start > 0;
    }

    /** The same span, for state that is to be kept even if it may have missed deletions. */
    public LogSpan trusted() {
        return new LogSpan(topicId, start, end, Long.MAX_VALUE);
    }

    /**
     * Why reading on from a position would not give the right state, if it would not.
     *
     * @param isChangelog whether the log has all that the state should have. An input topic need not.
     */
    Optional<String> objectionTo(LogPosition position, boolean isChangelog, long nowMs) {
        if (!position.topicId().equals(topicId) && !position.topicId().equals(LogPosition.ANY_TOPIC)) {
            return Optional.of("the topic has been recreated");
        }
        // Release 0.1.0 marked its doubt only by an old position short of the end. The gaps may lie before that.
        boolean inDoubt = position.caughtUpAtMs() == LogPosition.IN_DOUBT
                || (position.fromFirstRelease()
                        && position.nextOffset() < end
                        && nowMs - position.caughtUpAtMs() > tombstoneLifeMs);
        if (inDoubt && tombstoneLifeMs != Long.MAX_VALUE) {
            return Optional.of("it may have missed deletions");
        }
        return position.nextOffset() > end || (isChangelog && position.nextOffset() < Math.min(start, end))
                ? Optional.of(
                        "its offset %d is outside the range from %d to %d".formatted(position.nextOffset(), start, end))
                : Optional.empty();
    }
}
