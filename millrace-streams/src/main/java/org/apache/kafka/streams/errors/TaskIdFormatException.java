package org.apache.kafka.streams.errors;

/** A text is not a task id. */
public class TaskIdFormatException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public TaskIdFormatException(String message) {
        super(describe(message));
    }

    public TaskIdFormatException(String message, Throwable cause) {
        super(describe(message), cause);
    }

    public TaskIdFormatException(Throwable cause) {
        super(cause);
    }

    private static String describe(String text) {
        return "Not a task id" + (text == null ? "" : ": " + text);
    }
}
