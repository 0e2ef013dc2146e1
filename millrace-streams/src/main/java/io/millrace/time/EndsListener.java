package io.millrace.time;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Takes the ends of a task's partitions, which must have been asked for after it was made. */
@FunctionalInterface
public interface EndsListener {
    /** Takes null if the cluster was out of reach. */
    void hear(@Nullable Map<TopicPartition, Long> ends);
}
