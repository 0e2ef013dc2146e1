package io.millrace.kafka;

import io.millrace.plan.InternalTopic;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Questions and orders to the cluster. No call blocks, and one that fails with a {@code RetriableException} may be repeated. */
public interface ClusterAdmin {
    /** A topic that exists. */
    record TopicInfo(Uuid id, int partitions) {}

    /**
     * The settings of a topic that matter to its writers and readers.
     *
     * @param tombstoneLifeMs how long a tombstone is sure to stay; for ever if the topic is not compacted
     */
    record TopicLimits(int maxBatchBytes, long tombstoneLifeMs) {}

    /**
     * A topic's settings in force, without those that the brokers hide.
     *
     * @param inherited the names of those that it has from the brokers' defaults
     */
    record TopicSettings(Map<String, String> values, Set<String> inherited) {
        public static final TopicSettings HIDDEN = new TopicSettings(Map.of(), Set.of());
    }

    CompletableFuture<Set<String>> topicNames();

    /** Leaves out the topics that do not exist. */
    CompletableFuture<Map<String, TopicInfo>> describe(Collection<String> topics);

    /** Leaves out the topics that do not exist, or whose settings this application may not read. */
    CompletableFuture<Map<String, TopicLimits>> limits(Collection<String> topics);

    /** Leaves out the same topics as {@link #limits}. */
    CompletableFuture<Map<String, TopicSettings>> settings(Collection<String> topics);

    /** Gives one setting a new value in each of these topics. */
    CompletableFuture<Void> configure(String setting, Map<String, String> valuesByTopic);

    /** Leaves one setting of a topic to the brokers' default. */
    CompletableFuture<Void> inherit(String setting, String topic);

    /** False only if the brokers are known not to create a topic when it is first written. */
    CompletableFuture<Boolean> mayCreateTopicsOnWrite();

    /** Succeeds also if someone else has just created them. */
    CompletableFuture<Void> create(Collection<InternalTopic> topics);

    /** Raises topics to these partition counts. Succeeds also if someone else has just done so. */
    CompletableFuture<Void> grow(Map<String, Integer> partitionCounts);

    /** The racks of each partition's replicas. Leaves out the partitions whose brokers name none. */
    CompletableFuture<Map<TopicPartition, Set<String>>> racks(Collection<String> topics);

    CompletableFuture<Map<TopicPartition, Long>> startOffsets(Collection<TopicPartition> partitions);

    /** The high watermarks, or under {@code READ_COMMITTED} the last stable offsets. */
    CompletableFuture<Map<TopicPartition, Long>> endOffsets(
            Collection<TopicPartition> partitions, IsolationLevel isolation);

    /** The same, for a caller that will ask again. A partition without a leader soon fails, and does not delay the others. */
    Map<TopicPartition, CompletableFuture<Long>> endOffsetOfEach(
            Set<TopicPartition> partitions, IsolationLevel isolation);

    /** The first offset at or after each time, or -1 if there is none. */
    CompletableFuture<Map<TopicPartition, Long>> offsetsAt(Map<TopicPartition, Long> timesMs);

    /** What the group has committed, if anything. Leaves out the partitions for which a transaction is still undecided. */
    CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> stableOffsets(
            Collection<TopicPartition> partitions);

    /** What the group has committed so far. A transaction that is still undecided does not show. */
    CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> committedOffsets(
            Collection<TopicPartition> partitions);

    /** Deletes the records before these offsets. */
    CompletableFuture<Void> purge(Map<TopicPartition, Long> offsets);

    /** Asks the group's coordinator who its members are. */
    CompletableFuture<GroupMembers> members();

    /** False if the cluster seems unable to have a transaction coordinator, so that one which does not answer is not merely away. */
    CompletableFuture<Boolean> mayHaveTransactionCoordinator();

    /** Whether any broker answers in time. */
    CompletableFuture<Boolean> isReachable(Duration timeout);
}
