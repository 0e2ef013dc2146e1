package io.millrace.runtime.commit;

import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.state.StateChanges;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;

/**
 * One task's part of a commit. Nothing in it changes, so it can be sent again after a failure.
 *
 * @param checkpoint with the ends that its changelogs have before this commit
 * @param keepsCheckpoint false if its offsets say all that there is to say
 * @param isNews false if Kafka has just this already
 * @param sentAtOnce whether it has sent records outside the seal, which must arrive first
 * @param lastOffsets what the group has for its inputs, unless another thread has had the task meanwhile
 */
record SealedTask(
        TaskId id,
        TaskCheckpoint checkpoint,
        RecordBuffer records,
        StateChanges changes,
        boolean keepsCheckpoint,
        boolean isNews,
        boolean sentAtOnce,
        Map<TopicPartition, Long> lastOffsets) {
    long bytes() {
        return records.bytes() + changes.bytes();
    }
}
