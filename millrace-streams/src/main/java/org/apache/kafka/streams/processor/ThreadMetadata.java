package org.apache.kafka.streams.processor;

import java.util.Collections;
import java.util.Objects;
import java.util.Set;

/**
 * A stream thread at one moment, with its tasks and the ids of its clients.
 *
 * @deprecated Use {@link org.apache.kafka.streams.ThreadMetadata}.
 */
@Deprecated
public class ThreadMetadata {
    private final String threadName;
    private final String threadState;
    private final String consumerClientId;
    private final String restoreConsumerClientId;
    private final Set<String> producerClientIds;
    private final String adminClientId;
    private final Set<TaskMetadata> activeTasks;
    private final Set<TaskMetadata> standbyTasks;

    public ThreadMetadata(
            String threadName,
            String threadState,
            String consumerClientId,
            String restoreConsumerClientId,
            Set<String> producerClientIds,
            String adminClientId,
            Set<TaskMetadata> activeTasks,
            Set<TaskMetadata> standbyTasks) {
        this.threadName = threadName;
        this.threadState = threadState;
        this.consumerClientId = consumerClientId;
        this.restoreConsumerClientId = restoreConsumerClientId;
        this.producerClientIds = Collections.unmodifiableSet(producerClientIds);
        this.adminClientId = adminClientId;
        this.activeTasks = Collections.unmodifiableSet(activeTasks);
        this.standbyTasks = Collections.unmodifiableSet(standbyTasks);
    }

    public String threadName() {
        return threadName;
    }

    public String threadState() {
        return threadState;
    }

    public String consumerClientId() {
        return consumerClientId;
    }

    public String restoreConsumerClientId() {
        return restoreConsumerClientId;
    }

    public Set<String> producerClientIds() {
        return producerClientIds;
    }

    public String adminClientId() {
        return adminClientId;
    }

    public Set<TaskMetadata> activeTasks() {
        return activeTasks;
    }

    public Set<TaskMetadata> standbyTasks() {
        return standbyTasks;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ThreadMetadata that
                && Objects.equals(threadName, that.threadName)
                && Objects.equals(threadState, that.threadState)
                && Objects.equals(consumerClientId, that.consumerClientId)
                && Objects.equals(restoreConsumerClientId, that.restoreConsumerClientId)
                && Objects.equals(producerClientIds, that.producerClientIds)
                && Objects.equals(adminClientId, that.adminClientId)
                && Objects.equals(activeTasks, that.activeTasks)
                && Objects.equals(standbyTasks, that.standbyTasks);
    }

    @Override
    public int hashCode() {
        return Objects.hash(
                threadName,
                threadState,
                consumerClientId,
                restoreConsumerClientId,
                producerClientIds,
                adminClientId,
                activeTasks,
                standbyTasks);
    }

    @Override
    public String toString() {
        return "ThreadMetadata{threadName=" + threadName + ", threadState=" + threadState + ", activeTasks="
                + activeTasks + ", standbyTasks=" + standbyTasks + ", consumerClientId=" + consumerClientId
                + ", restoreConsumerClientId=" + restoreConsumerClientId + ", producerClientIds=" + producerClientIds
                + ", adminClientId=" + adminClientId + "}";
    }
}
