package io.millrace.compat;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.processor.TaskMetadata;
import org.apache.kafka.streams.processor.ThreadMetadata;
import org.apache.kafka.streams.state.StreamsMetadata;

/** The metadata calls of {@link KafkaStreams} that Kafka Streams 4.0 removed. Each copies its successor's answer. */
@SuppressWarnings("deprecation")
public interface RemovedFromKafkaStreams {
    /**
     * Returns all instances of the application.
     *
     * @deprecated Use {@link KafkaStreams#metadataForAllStreamsClients}.
     */
    @Deprecated
    default Collection<StreamsMetadata> allMetadata() {
        return hosts(((KafkaStreams) this).metadataForAllStreamsClients());
    }

    /**
     * Returns the instances that have a partition of the store.
     *
     * @deprecated Use {@link KafkaStreams#streamsMetadataForStore}.
     */
    @Deprecated
    default Collection<StreamsMetadata> allMetadataForStore(String storeName) {
        return hosts(((KafkaStreams) this).streamsMetadataForStore(storeName));
    }

    /**
     * Returns this instance's threads and their tasks.
     *
     * @deprecated Use {@link KafkaStreams#metadataForLocalThreads}.
     */
    @Deprecated
    default Set<ThreadMetadata> localThreadsMetadata() {
        return ((KafkaStreams) this)
                .metadataForLocalThreads().stream()
                        .map(thread -> new ThreadMetadata(
                                thread.threadName(),
                                thread.threadState(),
                                thread.consumerClientId(),
                                thread.restoreConsumerClientId(),
                                thread.producerClientIds(),
                                thread.adminClientId(),
                                tasks(thread.activeTasks()),
                                tasks(thread.standbyTasks())))
                        .collect(Collectors.toSet());
    }

    private static List<StreamsMetadata> hosts(Collection<org.apache.kafka.streams.StreamsMetadata> hosts) {
        return hosts.stream()
                .map(host -> new StreamsMetadata(
                        host.hostInfo(),
                        host.stateStoreNames(),
                        host.topicPartitions(),
                        host.standbyStateStoreNames(),
                        host.standbyTopicPartitions()))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static Set<TaskMetadata> tasks(Set<org.apache.kafka.streams.TaskMetadata> tasks) {
        return tasks.stream()
                .map(task -> new TaskMetadata(
                        task.taskId().toString(),
                        task.topicPartitions(),
                        task.committedOffsets(),
                        task.endOffsets(),
                        task.timeCurrentIdlingStarted()))
                .collect(Collectors.toSet());
    }
}
