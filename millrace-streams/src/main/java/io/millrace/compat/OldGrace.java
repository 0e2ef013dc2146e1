package io.millrace.compat;

import java.time.Duration;

/** The grace period of windows that are made by the old builders. */
public final class OldGrace {
    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    private OldGrace() {}

    /** What is left of a day after a window's size or a session's gap. */
    public static long defaultMs(long spanMs) {
        return Math.max(DAY_MS - spanMs, 0);
    }

    /** Refuses {@code grace()} after a builder that has settled the grace period. */
    public static void requireOpen(boolean settled) {
        if (settled) {
            throw new IllegalStateException(
                    "These windows were made with their grace period, so grace() cannot change it.");
        }
    }
}
