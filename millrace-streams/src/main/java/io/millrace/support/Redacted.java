package io.millrace.support;

import org.jspecify.annotations.Nullable;

/** An exception's type, stack trace and causes without their messages, in which parsers often quote their input. */
public final class Redacted extends Exception {
    private static final long serialVersionUID = 1L;

    // Causes can form a cycle.
    private static final int MAX_CAUSES = 16;

    private Redacted(Throwable original, @Nullable Redacted cause) {
        super(original.getClass().getName(), cause);
        setStackTrace(original.getStackTrace());
    }

    /** Returns a stand-in that is safe to log. */
    public static Redacted of(Throwable original) {
        return of(original, MAX_CAUSES);
    }

    private static Redacted of(Throwable original, int causesLeft) {
        Throwable cause = original.getCause();
        return new Redacted(original, cause == null || causesLeft == 0 ? null : of(cause, causesLeft - 1));
    }
}
