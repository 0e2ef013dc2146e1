package io.millrace.time;

import io.millrace.support.Durations;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * The rows of a store that files them by the time for which they wait. It keeps nothing but a bound on the first, so
 * any number may wait, and the store is not read until one may be due. Other stores need a {@link DueQueue}.
 *
 * @param <R> a row
 */
public final class DueTimes<R> {
    /** Reads the rows by their time. */
    @FunctionalInterface
    public interface Scan<R> {
        /** Visits those from one time up to at least another, until the visitor returns false. It may delete rows. */
        void visit(long fromMs, long toMs, Predicate<R> visitor);
    }

    private final Scan<R> scan;
    private final ToLongFunction<R> timeMs;
    private final long lookAheadMs;
    private long firstMs;

    /**
     * For a store that may have rows already.
     *
     * @param fromMs no row that is still to fall due is earlier
     * @param lookAheadMs how far past the due rows a scan looks for the next one
     */
    public DueTimes(Scan<R> scan, ToLongFunction<R> timeMs, long fromMs, long lookAheadMs) {
        this.scan = scan;
        this.timeMs = timeMs;
        this.firstMs = fromMs;
        this.lookAheadMs = lookAheadMs;
    }

    /** For a store whose scans cost the same however far they reach. */
    public static <R> DueTimes<R> of(Scan<R> scan, ToLongFunction<R> timeMs) {
        return new DueTimes<>(scan, timeMs, 0, Long.MAX_VALUE);
    }

    /** Notes that a row has been written for this time. */
    public void add(long dueMs) {
        firstMs = Math.min(firstMs, dueMs);
    }

    /** No row waits for an earlier time. */
    public long firstMs() {
        return firstMs;
    }

    /** The same after a look at the store, where rows can be deleted before they are due. */
    public long findFirstMs() {
        firstMs = peekFirstMs();
        return firstMs;
    }

    /** The time of the first row, or the largest value. Unlike {@link #findFirstMs} it leaves the bound as it is. */
    public long peekFirstMs() {
        long[] foundMs = {Long.MAX_VALUE};
        if (firstMs != Long.MAX_VALUE) {
            scan.visit(firstMs, Long.MAX_VALUE, row -> {
                foundMs[0] = timeMs.applyAsLong(row);
                return false;
            });
        }
        return foundMs[0];
    }

    /** Hands over each row up to this time, once. */
    public void release(long untilMs, Consumer<R> action) {
        if (firstMs > untilMs) {
            return;
        }
        long toMs = Durations.sum(Math.max(0, untilMs), lookAheadMs);
        boolean[] found = {false};
        scan.visit(firstMs, toMs, row -> {
            firstMs = timeMs.applyAsLong(row);
            found[0] = firstMs > untilMs;
            if (!found[0]) {
                action.accept(row);
            }
            return !found[0];
        });
        firstMs = found[0] ? firstMs : toMs;
    }
}
