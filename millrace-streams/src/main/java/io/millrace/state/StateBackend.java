package io.millrace.state;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.streams.processor.TaskId;

/** Local state for the tasks of one application instance, within the memory budgets of the process. */
public interface StateBackend extends AutoCloseable {
    /**
     * Opens a task's state as it was last written.
     *
     * @param directory where the task's files live; created only if a store needs it
     * @param logs by store name; a store without an entry cannot be restored
     */
    TaskState open(TaskId task, Path directory, Map<String, StoreLog> logs, InputCursor input);

    @Override
    void close();
}
