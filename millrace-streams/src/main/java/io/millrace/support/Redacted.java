package io.millrace.support;

import org.jspecify.annotations.Nullable;

/** Stands in for an exception in a log: it prints the same types and frames, and a message that may have been cut. */
final class Redacted extends Exception {
    private static final long serialVersionUID = 1L;

    private final String type;

    Redacted(Throwable original, @Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
        this.type = original.getClass().getName();
        setStackTrace(original.getStackTrace());
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // A stack trace begins with this, and should name the original.
    public String toString() {
        return getMessage() == null ? type : type + ": " + getMessage();
    }
}
