package io.millrace.time;

import io.millrace.support.Durations;

/**
 * What some operators hold back. The largest value stands for nothing.
 *
 * @param fromMs the earliest result
 * @param clockMs the lowest clock of those that have seen a record by which a result is due, and wait only for their
 *     watermark or for proof of that record. Kafka Streams has let such a result out, so no watermark below passes this.
 */
public record Held(long fromMs, long clockMs) {
    static final Held NONE = new Held(Long.MAX_VALUE, Long.MAX_VALUE);

    Held and(Held other) {
        return new Held(Math.min(fromMs, other.fromMs), Math.min(clockMs, other.clockMs));
    }

    /** Below a processor that has moved timestamps this far forward, if it has. */
    Held ahead(long byMs) {
        return byMs <= 0 || clockMs < 0 ? this : new Held(fromMs, Durations.sum(clockMs, byMs));
    }

    /** Below a processor that changes timestamps, those of the results mean nothing. */
    Held retimed() {
        return new Held(Long.MAX_VALUE, clockMs);
    }
}
