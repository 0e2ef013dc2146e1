package io.millrace.operator.window;

import io.millrace.support.Durations;
import io.millrace.time.Boundary;
import io.millrace.time.Timing;
import java.util.Set;

/**
 * When an aggregation's windows close.
 *
 * @param graceMs as the user gave it
 * @param sizeMs for sessions, the gap
 * @param advanceMs how far apart fixed windows start; 0 if that is not known
 */
public record WindowRule(Kind kind, long graceMs, long sizeMs, long advanceMs) {
    /** Only a fixed window leaves out its end. */
    public enum Kind {
        FIXED,
        SLIDING,
        SESSION
    }

    /** How far the clock must be past a window's end for it to take no more records. */
    public long waitMs() {
        return switch (kind) {
            case FIXED -> graceMs;
            case SLIDING -> Durations.sum(graceMs, 1);
            case SESSION -> Durations.sum(Durations.sum(graceMs, sizeMs), 1);
        };
    }

    /** A record before this misses a window. */
    public Boundary closes() {
        return advanceMs == 0 ? Boundary.behind(graceMs) : new Boundary(spanMs(), advanceMs, sizeMs);
    }

    /** No open window has a result with an earlier timestamp. */
    public Boundary holds() {
        return advanceMs == 0 ? Boundary.behind(spanMs()) : new Boundary(spanMs(), advanceMs, advanceMs);
    }

    private long spanMs() {
        return Durations.sum(sizeMs, graceMs);
    }

    /** That of the aggregation itself. */
    public Timing timing(String clock, String store, boolean emitsOnClose) {
        return emitsOnClose
                ? Timing.holding(clock, closes(), holds(), Set.of(store))
                : Timing.running(clock, closes(), Set.of(store));
    }
}
