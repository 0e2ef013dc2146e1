package io.millrace.operator.window;

import io.millrace.support.Durations;

/**
 * When an aggregation's windows close, for the operators that wait for that.
 *
 * @param graceMs for how long after its end a window still changes; for sessions, this includes the gap
 * @param sizeMs how far the timestamp of a result can be before its window's end
 */
public record WindowRule(Kind kind, long graceMs, long sizeMs) {
    /** Only a fixed window leaves out its end. */
    public enum Kind {
        FIXED,
        SLIDING,
        SESSION
    }

    /** How far the clock must be past a window's end for it to take no more records. */
    public long waitMs() {
        return kind == Kind.FIXED ? graceMs : Durations.sum(graceMs, 1);
    }

    /** The delay that its aggregation declares it tolerates. What holds its results must not get ahead of it. */
    public long toleratedDelayMs() {
        return kind == Kind.FIXED ? graceMs : 0;
    }

    /** How far the timestamp of an open window's result can be behind the clock. */
    public long holdMs() {
        return Durations.sum(waitMs(), sizeMs);
    }
}
