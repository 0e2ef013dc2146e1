package org.apache.kafka.streams.processor.assignment;

import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** A partition that a task uses. It can be both an input and a changelog, if a table reuses its input topic. */
public interface TaskTopicPartition {
    /** Returns the topic and the partition number. */
    TopicPartition topicPartition();

    /** Returns whether the task takes input from it. */
    boolean isSource();

    /** Returns whether one of the task's stores is restored from it. */
    boolean isChangelog();

    /** Returns the racks of the brokers that hold its replicas, if they are known. */
    Optional<Set<String>> rackIds();
}
