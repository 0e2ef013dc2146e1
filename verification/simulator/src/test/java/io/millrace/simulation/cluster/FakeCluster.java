package io.millrace.simulation.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The topics and coordinators of a cluster. Topics are created only on request, and no acknowledged record is ever lost. */
public final class FakeCluster {
    static final Comparator<TopicPartition> BY_NAME =
            Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

    private static final long EXPIRY_CHECK_MS = 100;

    record Topic(Uuid id, Map<String, String> config, List<Log> logs) {
        boolean isCompacted() {
            return config.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "").contains("compact");
        }

        boolean keepsVersions() {
            return number(config, TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, 0) > 0;
        }

        long tombstoneLifeMs() {
            return isCompacted()
                    ? number(
                            config,
                            TopicConfig.DELETE_RETENTION_MS_CONFIG,
                            Duration.ofDays(1).toMillis())
                    : Long.MAX_VALUE;
        }
    }

    final Timeline time;
    final Map<String, Topic> topics = new TreeMap<>();
    Witness witness = new Witness() {};
    Features features = Features.ALL;
    private final Map<String, Group> groups = new TreeMap<>();
    private final Map<String, TransactionalId> transactionalIds = new LinkedHashMap<>();
    private int maxMarkerDelayMs;

    public FakeCluster(Timeline time) {
        this.time = time;
        time.every(EXPIRY_CHECK_MS, () -> {
            groups.values().forEach(Group::expire);
            transactionalIds.values().forEach(TransactionalId::expire);
        });
    }

    public void watch(Witness witness) {
        this.witness = witness;
    }

    public void offer(Features offered) {
        features = offered;
    }

    /** Forgets the transactional ids that have no open transaction. */
    public void expireTransactionalIds() {
        transactionalIds.values().forEach(TransactionalId::forget);
    }

    /** Ends all sessions and transactions, as a long enough stop of all instances does. */
    public void timeOut(String groupId) {
        group(groupId).removeAll();
        transactionalIds.values().forEach(TransactionalId::fence);
    }

    public void delayMarkers(int maxMs) {
        maxMarkerDelayMs = maxMs;
    }

    long markerDelayMs() {
        return time.oneIn(3) ? time.between(0, maxMarkerDelayMs) : 0;
    }

    /** Does nothing if it exists. */
    public void createTopic(String name, int partitions, Map<String, String> config) {
        if (!topics.containsKey(name)) {
            topics.put(
                    name,
                    new Topic(
                            features.topicIds() ? new Uuid(1, topics.size() + 2) : Uuid.ZERO_UUID,
                            config,
                            new ArrayList<>()));
            grow(name, partitions);
        }
    }

    void grow(String topic, int partitions) {
        List<Log> logs = topics.get(topic).logs();
        while (logs.size() < partitions) {
            logs.add(new Log(new TopicPartition(topic, logs.size()), time));
        }
    }

    public int partitionCount(String topic) {
        return topics.containsKey(topic) ? topics.get(topic).logs().size() : 0;
    }

    List<PartitionInfo> partitionsOf(String topic) {
        return IntStream.range(0, partitionCount(topic))
                .mapToObj(partition -> new PartitionInfo(topic, partition, null, new Node[0], new Node[0]))
                .toList();
    }

    public Log log(TopicPartition partition) {
        if (partition.partition() >= partitionCount(partition.topic())) {
            throw new UnknownTopicOrPartitionException(partition.toString());
        }
        return topics.get(partition.topic()).logs().get(partition.partition());
    }

    public void compact() {
        topics.values().stream()
                .filter(Topic::isCompacted)
                // Whatever is written in a run is younger than any lag that the engine asks for.
                .filter(topic -> !topic.keepsVersions())
                .forEach(topic -> topic.logs().forEach(log -> log.compact(topic.tombstoneLifeMs())));
    }

    Group group(String id) {
        return groups.computeIfAbsent(id, first -> new Group(this));
    }

    public Offsets offsets(String group) {
        return group(group).offsets;
    }

    public int generation(String group) {
        return group(group).generation();
    }

    TransactionalId transactionalId(String name) {
        return transactionalIds.computeIfAbsent(name, first -> new TransactionalId(this));
    }

    static String threadOf(Map<String, Object> settings) {
        String id = (String) settings.get(ProducerConfig.CLIENT_ID_CONFIG);
        return id.replaceFirst("(-commit)?-[a-z]+$", "");
    }

    static long number(Map<String, ?> settings, String name, long usual) {
        return settings.get(name) == null
                ? usual
                : Long.parseLong(settings.get(name).toString());
    }

    /** Throws what a request to the transaction coordinator meets in a cluster that offers no transactions. */
    void requireTransactions() {
        switch (features.transactions()) {
            case OFFERED -> {}
            case FORBIDDEN ->
                throw new TransactionalIdAuthorizationException("The application may not use its transactional ids.");
            case NO_COORDINATOR -> throw new TimeoutException("No transaction coordinator was found.");
        }
    }
}
