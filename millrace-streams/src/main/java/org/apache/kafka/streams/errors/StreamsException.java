package org.apache.kafka.streams.errors;

import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.processor.TaskId;

/** The root of all stream processing failures. It may name the task in which it arose. */
public class StreamsException extends KafkaException {
    private static final long serialVersionUID = 1L;

    private TaskId taskId;

    public StreamsException(String message) {
        super(message);
    }

    public StreamsException(String message, TaskId taskId) {
        super(message);
        this.taskId = taskId;
    }

    public StreamsException(String message, Throwable cause) {
        super(message, cause);
    }

    public StreamsException(String message, Throwable cause, TaskId taskId) {
        super(message, cause);
        this.taskId = taskId;
    }

    public StreamsException(Throwable cause) {
        super(cause);
    }

    public StreamsException(Throwable cause, TaskId taskId) {
        super(cause);
        this.taskId = taskId;
    }

    /** The task that failed, or empty if the failure belongs to no single task. */
    public Optional<TaskId> taskId() {
        return Optional.ofNullable(taskId);
    }

    public void setTaskId(TaskId taskId) {
        this.taskId = taskId;
    }
}
