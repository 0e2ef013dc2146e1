package io.millrace.simulation.cluster;

import java.util.Collection;
import org.apache.kafka.common.TopicPartition;

/** Sees what the cluster accepts, at the moment it does. A thread is named by what its clients' ids have in common. */
public interface Witness {
    default void onHandover(String thread, Collection<TopicPartition> partitions) {}

    /** The offsets are committed, or have become part of a transaction. */
    default void onOffsets(String thread, Collection<TopicPartition> partitions) {}

    default void onAppend(String thread, TopicPartition partition) {}

    /** A transaction has been decided for good, or offsets were committed without one. */
    default void onCommit() {}
}
