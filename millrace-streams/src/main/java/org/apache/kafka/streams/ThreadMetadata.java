package org.apache.kafka.streams;

import java.util.Set;

/** A snapshot of one processing thread, with its tasks and clients. */
public interface ThreadMetadata {
    String threadState();

    String threadName();

    Set<TaskMetadata> activeTasks();

    Set<TaskMetadata> standbyTasks();

    String consumerClientId();

    String restoreConsumerClientId();

    Set<String> producerClientIds();

    String adminClientId();

    @Override
    boolean equals(Object other);

    @Override
    int hashCode();
}
