package io.millrace.runtime.restore;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.runtime.Shared;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * What Kafka holds for some tasks that are about to start, or for standbys. The committed offsets are read first and the ends of the logs
 * afterwards, so the logs hold all the state that belongs to those offsets.
 *
 * @param committed without the partitions for which a transaction is still undecided
 * @param resets where to start in the partitions that have no commit; empty for standbys
 */
public record RestorePlan(
        Map<TopicPartition, Optional<OffsetAndMetadata>> committed,
        Map<TopicPartition, Long> resets,
        Map<TopicPartition, LogSpan> spans,
        long askedAtMs) {

    static CompletableFuture<RestorePlan> take(
            Shared shared, Set<TopicPartition> inputs, Set<TopicPartition> logs, boolean toRun, long nowMs) {
        ClusterAdmin admin = shared.admin;
        CompletableFuture<Map<String, ClusterAdmin.TopicInfo>> described =
                admin.describe(logs.stream().map(TopicPartition::topic).collect(Collectors.toSet()));
        CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> offsets =
                inputs.isEmpty() ? CompletableFuture.completedFuture(Map.of()) : admin.stableOffsets(inputs);
        return offsets.thenCompose(committed -> {
            List<TopicPartition> fresh = committed.entrySet().stream()
                    .filter(entry -> toRun && entry.getValue().isEmpty())
                    .map(Map.Entry::getKey)
                    .toList();
            // The high watermark, since the last stable offset hides what was committed behind an open transaction.
            return described
                    .thenCompose(topics -> LogSpan.lookUp(admin, topics, logs, IsolationLevel.READ_UNCOMMITTED))
                    .thenCombine(
                            shared.resets.offsetsFor(fresh, nowMs),
                            (spans, resets) -> new RestorePlan(committed, resets, spans, nowMs));
        });
    }

    public Optional<OffsetAndMetadata> committedAt(TopicPartition input) {
        return committed.getOrDefault(input, Optional.empty());
    }

    List<OffsetAndMetadata> commitsOf(Set<TopicPartition> inputs) {
        return inputs.stream().flatMap(input -> committedAt(input).stream()).toList();
    }

    /** A source topic that serves as a log counts only as far as it has been processed. */
    LogSpan spanOf(TopicPartition log, OpenStores stores) {
        LogSpan span = Objects.requireNonNull(spans.get(log));
        return stores.writes(log)
                ? span
                : span.upTo(committedAt(log).map(OffsetAndMetadata::offset).orElse(0L));
    }
}
