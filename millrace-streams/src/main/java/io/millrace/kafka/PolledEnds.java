package io.millrace.kafka;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.LeaderNotAvailableException;

/**
 * Reads end offsets for those who ask again and again. The admin client looks for a missing leader without a pause, with
 * thousands of requests a second, until its call times out. So calls are short, and a partition that has not answered is
 * asked again only once it has a leader.
 */
final class PolledEnds {
    private static final int FIRST_TIMEOUT_MS = 2_000;
    private static final int MAX_TIMEOUT_MS = 60_000;

    private final Admin admin;

    /** The partitions whose last call failed, with the time to give the next. It doubles, for a leader that is only slow. */
    private final Map<TopicPartition, Integer> timeoutsMs = new ConcurrentHashMap<>();

    PolledEnds(Admin admin) {
        this.admin = admin;
    }

    Map<TopicPartition, CompletableFuture<Long>> of(Set<TopicPartition> partitions, IsolationLevel isolation) {
        Set<TopicPartition> answering = new HashSet<>(partitions);
        Set<TopicPartition> failed =
                partitions.stream().filter(timeoutsMs::containsKey).collect(toSet());
        answering.removeAll(failed);
        Map<TopicPartition, CompletableFuture<Long>> ends = list(answering, isolation);
        if (!failed.isEmpty()) {
            var retried = withLeaders(failed).thenApply(led -> list(led, isolation));
            failed.forEach(partition -> ends.put(
                    partition,
                    retried.thenCompose(found -> Objects.requireNonNullElseGet(
                            found.get(partition),
                            () -> CompletableFuture.failedFuture(
                                    new LeaderNotAvailableException(partition + " has no leader."))))));
        }
        return ends;
    }

    private CompletableFuture<Set<TopicPartition>> withLeaders(Set<TopicPartition> partitions) {
        Set<String> topics = partitions.stream().map(TopicPartition::topic).collect(toSet());
        return KafkaClusterAdmin.describeExisting(admin, topics)
                .thenApply(found -> found.values().stream()
                        .flatMap(topic -> topic.partitions().stream()
                                .filter(info ->
                                        info.leader() != null && !info.leader().isEmpty())
                                .map(info -> new TopicPartition(topic.name(), info.partition())))
                        .filter(partitions::contains)
                        .collect(toSet()));
    }

    private Map<TopicPartition, CompletableFuture<Long>> list(
            Set<TopicPartition> partitions, IsolationLevel isolation) {
        Map<TopicPartition, CompletableFuture<Long>> ends = new HashMap<>();
        if (partitions.isEmpty()) {
            return ends;
        }
        int timeoutMs = partitions.stream()
                .mapToInt(partition -> timeoutsMs.getOrDefault(partition, FIRST_TIMEOUT_MS))
                .reduce(0, Math::max);
        var answers = admin.listOffsets(
                partitions.stream().collect(toMap(partition -> partition, partition -> OffsetSpec.latest())),
                new ListOffsetsOptions(isolation).timeoutMs(timeoutMs));
        partitions.forEach(partition -> ends.put(
                partition,
                Futures.of(answers.partitionResult(partition))
                        .thenApply(end -> end.offset())
                        .whenComplete((end, failure) -> {
                            if (failure == null) {
                                timeoutsMs.remove(partition);
                            } else {
                                timeoutsMs.put(partition, Math.min(MAX_TIMEOUT_MS, 2 * timeoutMs));
                            }
                        })));
        return ends;
    }
}
