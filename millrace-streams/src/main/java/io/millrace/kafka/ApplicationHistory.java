package io.millrace.kafka;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * What earlier runs of an application left in the cluster, as an instance sees it before it joins the group. Calls wait
 * for their answers, and one that throws a {@code RetriableException} may be repeated.
 */
public interface ApplicationHistory {
    /** What an instance says while it waits for its group, whose id it fills in. */
    String FOREIGN_MEMBERS = "Group %s has members that are not Millrace, so this instance waits to join. A stopped"
            + " Kafka Streams instance lingers there for its session.timeout.ms, 45 s by default. If one is still"
            + " running, stop it, or choose another application.id.";

    /** Who is in the application's group. During a rebalance the brokers do not tell which assignor its members use. */
    record Members(int count, Optional<String> assignor) {}

    Members members();

    /** All that a group has committed, which is nothing if it does not exist. */
    Map<TopicPartition, OffsetAndMetadata> commitsOf(String group);

    /** Whether any of these partitions has a committed record at or after its offset. */
    boolean hasRecordsFrom(Map<TopicPartition, Long> offsets);

    /** Whether the last committed record of any key in these partitions has a value. It may read them whole. */
    boolean hasRows(Set<TopicPartition> partitions);

    /** Shows some of the latest committed records of each of these partitions' topics, or none if they are slow to come. */
    void sample(Set<TopicPartition> partitions, Consumer<ConsumerRecord<byte[], byte[]>> viewer);

    /** The value of the last record in a topic that only {@link #append} writes. */
    Optional<byte[]> last(String topic);

    /** Adds a record to the topic's first partition, under the key of all the others. */
    void append(String topic, byte[] value);

    /** Deletes a topic unless it is gone already. The id, where the cluster has ids, spares a successor of the same name. */
    void delete(String topic, Uuid topicId);
}
