package org.apache.kafka.streams;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.state.HostInfo;

/** A snapshot of what one instance of the application hosts. */
public interface StreamsMetadata {
    /** The instance's {@code application.server}. */
    HostInfo hostInfo();

    /** The stores of its active tasks. */
    Set<String> stateStoreNames();

    /** The input partitions of its active tasks. */
    Set<TopicPartition> topicPartitions();

    Set<TopicPartition> standbyTopicPartitions();

    Set<String> standbyStateStoreNames();

    String host();

    int port();

    @Override
    boolean equals(Object other);

    @Override
    int hashCode();
}
