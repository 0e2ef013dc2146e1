package io.millrace.time;

import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;

/** Where the readers of some partitions stood, and where those ended, at a time of the wall clock. */
public record Look(long atMs, Map<TopicPartition, Partition> partitions) {
    /**
     * One partition.
     *
     * @param offset the next that its task processes, or -1
     * @param timeMs the highest plausible timestamp up to there
     * @param times those of its task at that offset
     * @param end read after the offset, so that it covers all that the tasks upstream had written by theirs
     * @param endAtMs the brokers had no more than {@code end} at this time. A consumer's own figure can be of any age.
     */
    public record Partition(long offset, long timeMs, TaskTimes times, long end, long endAtMs) {}

    Partition of(TopicPartition partition) {
        return Objects.requireNonNull(partitions.get(partition));
    }
}
