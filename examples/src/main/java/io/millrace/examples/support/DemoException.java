package io.millrace.examples.support;

/** A failure that the user can mend. Its message says what happened and what to do, and is shown without a trace. */
public final class DemoException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DemoException(String message) {
        super(message);
    }

    public DemoException(String message, Throwable cause) {
        super(message, cause);
    }
}
