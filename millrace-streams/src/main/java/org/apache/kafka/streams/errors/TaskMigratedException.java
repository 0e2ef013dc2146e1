package org.apache.kafka.streams.errors;

/** A thread has lost its tasks to other members and must rejoin the group. */
public class TaskMigratedException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public TaskMigratedException(String message) {
        super(describe(message));
    }

    public TaskMigratedException(String message, Throwable cause) {
        super(describe(message), cause);
    }

    private static String describe(String reason) {
        return reason + "; so this thread must give up all its tasks.";
    }
}
