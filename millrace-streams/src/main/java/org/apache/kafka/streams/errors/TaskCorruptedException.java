package org.apache.kafka.streams.errors;

import java.util.Set;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.streams.processor.TaskId;

/** The local state of some tasks is unusable and must be rebuilt from their changelogs. */
public class TaskCorruptedException extends StreamsException {
    private static final long serialVersionUID = 1L;

    private final Set<TaskId> corruptedTasks;

    public TaskCorruptedException(Set<TaskId> corruptedTasks) {
        super(describe(corruptedTasks));
        this.corruptedTasks = corruptedTasks;
    }

    public TaskCorruptedException(Set<TaskId> corruptedTasks, InvalidOffsetException cause) {
        super(describe(corruptedTasks), cause);
        this.corruptedTasks = corruptedTasks;
    }

    public TaskCorruptedException(Set<TaskId> corruptedTasks, ProcessorStateException cause) {
        super(describe(corruptedTasks), cause);
        this.corruptedTasks = corruptedTasks;
    }

    public Set<TaskId> corruptedTasks() {
        return corruptedTasks;
    }

    private static String describe(Set<TaskId> tasks) {
        return "Tasks " + tasks + " have damaged state, which must be rebuilt.";
    }
}
