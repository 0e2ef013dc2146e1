package org.apache.kafka.streams.state;

import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * An instance at one moment: its address, and the stores and partitions that it has.
 *
 * @deprecated Use {@link org.apache.kafka.streams.StreamsMetadata}.
 */
@Deprecated
public class StreamsMetadata {
    /** Stands for an instance that is not known yet. */
    public static final StreamsMetadata NOT_AVAILABLE =
            new StreamsMetadata(HostInfo.unavailable(), Set.of(), Set.of(), Set.of(), Set.of());

    private final HostInfo hostInfo;
    private final Set<String> stateStoreNames;
    private final Set<TopicPartition> topicPartitions;
    private final Set<String> standbyStateStoreNames;
    private final Set<TopicPartition> standbyTopicPartitions;

    public StreamsMetadata(
            HostInfo hostInfo,
            Set<String> stateStoreNames,
            Set<TopicPartition> topicPartitions,
            Set<String> standbyStateStoreNames,
            Set<TopicPartition> standbyTopicPartitions) {
        this.hostInfo = hostInfo;
        this.stateStoreNames = Collections.unmodifiableSet(stateStoreNames);
        this.topicPartitions = Collections.unmodifiableSet(topicPartitions);
        this.standbyStateStoreNames = Collections.unmodifiableSet(standbyStateStoreNames);
        this.standbyTopicPartitions = Collections.unmodifiableSet(standbyTopicPartitions);
    }

    public HostInfo hostInfo() {
        return hostInfo;
    }

    public Set<String> stateStoreNames() {
        return stateStoreNames;
    }

    public Set<TopicPartition> topicPartitions() {
        return topicPartitions;
    }

    public Set<String> standbyStateStoreNames() {
        return standbyStateStoreNames;
    }

    public Set<TopicPartition> standbyTopicPartitions() {
        return standbyTopicPartitions;
    }

    public String host() {
        return hostInfo.host();
    }

    public int port() {
        return hostInfo.port();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof StreamsMetadata that
                && Objects.equals(hostInfo, that.hostInfo)
                && Objects.equals(stateStoreNames, that.stateStoreNames)
                && Objects.equals(topicPartitions, that.topicPartitions)
                && Objects.equals(standbyStateStoreNames, that.standbyStateStoreNames)
                && Objects.equals(standbyTopicPartitions, that.standbyTopicPartitions);
    }

    @Override
    public int hashCode() {
        return Objects.hash(hostInfo, stateStoreNames, topicPartitions, standbyStateStoreNames, standbyTopicPartitions);
    }

    @Override
    public String toString() {
        return "StreamsMetadata {hostInfo=" + hostInfo + ", stateStoreNames=" + stateStoreNames + ", topicPartitions="
                + topicPartitions + ", standbyStateStoreNames=" + standbyStateStoreNames + ", standbyTopicPartitions="
                + standbyTopicPartitions + "}";
    }
}
