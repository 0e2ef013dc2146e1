package io.millrace.support;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Turns the API's durations and instants into milliseconds, naming the argument when that is impossible. */
public final class Durations {
    private Durations() {}

    /** Throws {@link IllegalArgumentException} if the duration is null or does not fit a long. */
    public static long millis(@Nullable Duration duration, String name) {
        if (duration == null) {
            throw invalid(name, null, "A value is required.");
        }
        try {
            return duration.toMillis();
        } catch (ArithmeticException e) {
            throw invalid(name, duration, "Its milliseconds do not fit into a long.");
        }
    }

    /** Throws {@link IllegalArgumentException} if the instant is null or does not fit a long. */
    public static long millis(@Nullable Instant instant, String name) {
        if (instant == null) {
            throw invalid(name, null, "A value is required.");
        }
        try {
            return instant.toEpochMilli();
        } catch (ArithmeticException e) {
            throw invalid(name, instant, "Its milliseconds do not fit into a long.");
        }
    }

    /** As {@link #millis(Duration, String)}, and also refuses a negative number of milliseconds. */
    public static long nonNegativeMillis(@Nullable Duration duration, String name) {
        long ms = millis(duration, name);
        if (ms < 0) {
            throw invalid(name, duration, "It must not be negative.");
        }
        return ms;
    }

    /** As {@link #millis(Duration, String)}, and also refuses less than a millisecond. */
    public static long positiveMillis(@Nullable Duration duration, String name) {
        long ms = millis(duration, name);
        if (ms < 1) {
            throw invalid(name, duration, "It must be at least 1 millisecond.");
        }
        return ms;
    }

    private static IllegalArgumentException invalid(String name, @Nullable Object value, String reason) {
        return new IllegalArgumentException("The argument \"%s\" cannot be %s. %s".formatted(name, value, reason));
    }

    /** Adds two times or spans that are not negative. A sum that would overflow means "for ever". */
    public static long sum(long firstMs, long secondMs) {
        return firstMs + Math.min(secondMs, Long.MAX_VALUE - firstMs);
    }
}
