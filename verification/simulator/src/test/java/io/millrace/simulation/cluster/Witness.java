package io.millrace.simulation.cluster;

import java.util.Collection;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Sees what the cluster accepts, at the moment it does. A thread is named by what its clients' ids have in common. */
public interface Witness {
    default void onHandover(String thread, Collection<TopicPartition> partitions) {}

    /** The offsets are committed, or have become part of a transaction. */
    default void onOffsets(String thread, Collection<TopicPartition> partitions) {}

    /** A record is written outside a transaction. */
    default void onAppend(String thread, TopicPartition partition, ProducerRecord<byte[], byte[]> record) {}

    /** A record is given to a producer without transactions. */
    default void onPlainSend(String thread) {}

    /** The thread has lost its place in the group while its process was frozen, or has joined again. */
    default void onFrozenOut(String thread, boolean out) {}

    /** A transaction has been decided for good, or offsets were committed without one. */
    default void onCommit() {}
}
