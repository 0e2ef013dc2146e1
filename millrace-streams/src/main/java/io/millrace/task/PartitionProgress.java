package io.millrace.task;

import io.millrace.checkpoint.InputPosition;
import io.millrace.checkpoint.NameHash;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.checkpoint.TaskTimes;
import io.millrace.time.EventClock;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Where the reader of one partition stood at one moment.
 *
 * @param offset what it had committed, or -1
 * @param timeMs the highest plausible timestamp before that offset
 * @param end the partition's high watermark, read after the commit
 * @param stillMs for how long that had not moved
 */
record PartitionProgress(long offset, long timeMs, Map<NameHash, TaskTimes.Sink> sinks, long end, long stillMs) {
    static PartitionProgress of(TopicPartition partition, TaskProgress reader, long end, long stillMs) {
        InputPosition position = reader.inputs().get(partition);
        // An offset beyond the end is from before the topic was recreated.
        return position == null || position.offset() > end
                ? new PartitionProgress(-1, EventClock.UNKNOWN, Map.of(), end, stillMs)
                : new PartitionProgress(
                        position.offset(),
                        position.plausibleTimeMs(),
                        reader.times().sinks(),
                        end,
                        stillMs);
    }

    /** Only a commit can show this. A task that is merely silent may have crashed. */
    boolean isConsumed() {
        return offset >= end;
    }

    /** A commit that had no room for its checkpoint says only how far the input is, which then stands for what was written. */
    TaskTimes.Sink sink(NameHash name) {
        return sinks.isEmpty() && offset >= 0
                ? new TaskTimes.Sink(Long.MAX_VALUE, TaskTimes.ABSENT, TaskTimes.ABSENT, TaskTimes.ABSENT)
                : sinks.getOrDefault(name, TaskTimes.Sink.UNKNOWN);
    }
}
