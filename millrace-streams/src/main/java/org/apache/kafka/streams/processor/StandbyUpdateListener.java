package org.apache.kafka.streams.processor;

import org.apache.kafka.common.TopicPartition;

/** Follows how standby tasks keep up with their changelogs. */
public interface StandbyUpdateListener {
    /** Why a standby stopped following its changelog. */
    enum SuspendReason {
        /** It went to another instance. */
        MIGRATED,
        /** It became the active task. */
        PROMOTED
    }

    void onUpdateStart(TopicPartition topicPartition, String storeName, long startingOffset);

    void onBatchLoaded(
            TopicPartition topicPartition,
            String storeName,
            TaskId taskId,
            long batchEndOffset,
            long batchSize,
            long currentEndOffset);

    void onUpdateSuspended(
            TopicPartition topicPartition,
            String storeName,
            long storeOffset,
            long currentEndOffset,
            SuspendReason reason);
}
