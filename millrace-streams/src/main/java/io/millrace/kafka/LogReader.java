package io.millrace.kafka;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** Reads chosen partitions outside the group. For one thread. */
public interface LogReader extends AutoCloseable {
    /** Adds a partition to those that are read. */
    void read(TopicPartition partition, long fromOffset);

    /** Does nothing if the partition is not being read. */
    void stop(TopicPartition partition);

    /** Returns what has arrived, or throws {@code OffsetOutOfRangeException} if a position is not in its log. */
    List<Fetched> poll(long timeoutMs);

    @Override
    void close();
}
