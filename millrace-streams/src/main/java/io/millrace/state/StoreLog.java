package io.millrace.state;

import org.apache.kafka.common.TopicPartition;

/**
 * The topic from which a store can be rebuilt.
 *
 * @param written true for a changelog, which the task writes; false for a source topic that serves as one
 */
public record StoreLog(String topic, boolean written) {
    public boolean covers(TopicPartition partition) {
        return topic.equals(partition.topic());
    }
}
