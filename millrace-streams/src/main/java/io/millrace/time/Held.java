package io.millrace.time;

/**
 * The earliest results that some operators hold back. The largest value stands for none.
 *
 * @param overdueFromMs of those that Kafka Streams would have let out, since their operator has seen a later record
 */
public record Held(long fromMs, long overdueFromMs) {
    static final Held NONE = new Held(Long.MAX_VALUE, Long.MAX_VALUE);

    Held and(Held other) {
        return new Held(Math.min(fromMs, other.fromMs), Math.min(overdueFromMs, other.overdueFromMs));
    }
}
