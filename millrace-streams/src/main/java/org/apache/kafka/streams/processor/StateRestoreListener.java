package org.apache.kafka.streams.processor;

import org.apache.kafka.common.TopicPartition;

/** Follows the restoration of active tasks' stores. Several threads may call one listener. */
public interface StateRestoreListener {
    void onRestoreStart(TopicPartition topicPartition, String storeName, long startingOffset, long endingOffset);

    void onBatchRestored(TopicPartition topicPartition, String storeName, long batchEndOffset, long numRestored);

    void onRestoreEnd(TopicPartition topicPartition, String storeName, long totalRestored);

    /** Called in place of {@link #onRestoreEnd} if the task moves away first. */
    default void onRestoreSuspended(TopicPartition topicPartition, String storeName, long totalRestored) {}
}
