package io.millrace.kafka;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads input as a member of the application's group. For one thread. */
public interface GroupReader {
    void subscribe(Set<String> topics, List<Pattern> patterns);

    /** False once a topic that matched a pattern has been deleted. */
    boolean isSubscribed(String topic);

    /**
     * Takes part in the group and returns what has arrived.
     *
     * @throws OffsetOutOfRangeException until the partitions that it names have been given another position
     */
    List<Fetched> poll(long timeoutMs);

    /** From now on, a poll that has brought more than this ends with the partition at hand, and fetches nothing ahead. */
    void endPollsAfter(long bytes);

    /** The size of a full fetch from one broker. */
    long fetchBytes();

    void seek(TopicPartition partition, OffsetAndMetadata position);

    /** Records that were fetched already are kept for when the partition is resumed. */
    void pause(Collection<TopicPartition> partitions);

    void resume(Collection<TopicPartition> partitions);

    /** How far the partition's end was beyond what has been polled, when it was last fetched. */
    OptionalLong lag(TopicPartition partition);

    /** Commits without a transaction, or throws a {@link RecoverableException}. */
    void commit(Map<TopicPartition, OffsetAndMetadata> offsets);

    /** The same without waiting. A later poll or commit tells the listener, with null or with what {@link #commit} would throw. */
    void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, Consumer<@Nullable RuntimeException> listener);

    /** From any thread: makes the current or the next poll return at once. */
    void wakeUp();

    /** The member and generation by which a transaction's offsets are fenced. */
    ConsumerGroupMetadata generation();

    /** Starts a rebalance at the next poll. */
    void rejoin(String reason);

    void close(Departure departure);
}
