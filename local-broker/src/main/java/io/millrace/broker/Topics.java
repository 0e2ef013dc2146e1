package io.millrace.broker;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Blocking topic and offset calls on any cluster. A failure is thrown as the {@link KafkaException} that it is. */
public final class Topics {
    private static final long VISIBLE_WITHIN_NANOS = TimeUnit.SECONDS.toNanos(60);

    /** A longer tail is taken to hold records, so that waiting for a backlog costs no fetches. */
    private static final long LONGEST_EMPTY_TAIL = 16;

    private final Admin admin;

    /** The caller keeps {@code admin}, and closes it. */
    public Topics(Admin admin) {
        this.admin = admin;
    }

    /** Returns once every partition has a leader that answers. */
    public void create(String name, int partitions, Map<String, String> configs) {
        var topic = new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(configs);
        await(admin.createTopics(List.of(topic)).all());
        long startNanos = System.nanoTime();
        while (true) {
            try {
                endOffsets(List.of(name));
                return;
            } catch (UnknownTopicOrPartitionException e) {
                // The controller confirms a topic before the brokers have heard of it.
                if (System.nanoTime() - startNanos > VISIBLE_WITHIN_NANOS) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            }
        }
    }

    public List<String> startingWith(String prefix) {
        return await(admin.listTopics().names()).stream()
                .filter(name -> name.startsWith(prefix))
                .sorted()
                .toList();
    }

    public void delete(Collection<String> names) {
        await(admin.deleteTopics(names).all());
    }

    /** The high watermark of every partition of the named topics. */
    public Map<TopicPartition, Long> endOffsets(Collection<String> names) {
        var request = new HashMap<TopicPartition, OffsetSpec>();
        await(admin.describeTopics(names).allTopicNames())
                .forEach((name, topic) -> topic.partitions()
                        .forEach(info -> request.put(new TopicPartition(name, info.partition()), OffsetSpec.latest())));
        var ends = new HashMap<TopicPartition, Long>();
        await(admin.listOffsets(request).all()).forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** Whether every replica of every partition is in sync, so that a broker may fail without stopping writes. */
    public boolean areFullyReplicated() {
        var names = await(
                admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
        return await(admin.describeTopics(names).allTopicNames()).values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .allMatch(partition ->
                        partition.isr().size() == partition.replicas().size());
    }

    /**
     * How many offsets of the named topics lie beyond what {@code group} has committed, or 0 if a few do but none holds
     * a record to process. A reader need not commit past the marker that follows its last record.
     */
    public long uncommitted(String group, Collection<String> names) {
        // Commits are read first: whatever a commit's work wrote is then within the ends that are read afterwards.
        var committed = await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        Map<TopicPartition, Long> ends = endOffsets(names);
        var behind = new HashMap<TopicPartition, Long>();
        long remaining = 0;
        long longestTail = 0;
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
            var commit = committed.get(end.getKey());
            long from = commit == null ? 0 : commit.offset();
            if (from < end.getValue()) {
                behind.put(end.getKey(), from);
            }
            remaining += end.getValue() - from;
            longestTail = Math.max(longestTail, end.getValue() - from);
        }
        boolean mayBeMarkers = remaining > 0 && longestTail <= LONGEST_EMPTY_TAIL;
        return mayBeMarkers && Tails.areEmpty(addresses(), behind, ends) ? 0 : remaining;
    }

    private String addresses() {
        return await(admin.describeCluster().nodes()).stream()
                .map(node -> node.host() + ":" + node.port())
                .collect(Collectors.joining(","));
    }

    public static <T> T await(KafkaFuture<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        }
    }
}
