package io.millrace.runtime.commit;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.state.StateChanges;
import org.apache.kafka.streams.processor.TaskId;

/** Sees a seal before its changelog records are written. */
public interface ChangelogWatcher {
    /** Called on any commit thread, outside a transaction. It may wait for some seconds. */
    void beforeWriting(TaskId task, TaskProgress progress, StateChanges changes);
}
