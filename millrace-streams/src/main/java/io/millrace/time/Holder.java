package io.millrace.time;

import java.util.function.LongSupplier;

/** An operator that holds results back until its clock lets them go. */
public interface Holder {
    /** Lets out what is due. Runs between records, whenever the clock has moved without one, and before any store expires a row by the new time. */
    void release();

    /** Nothing that it holds is due by an earlier timestamp. */
    long oldestMs();

    /** How much earlier than the timestamp by which it is due that of a result can be. */
    default long disorderMs() {
        return 0;
    }

    /** Whether its results may be later than any timestamp that it has seen, as those of timers are. */
    default boolean looksAhead() {
        return false;
    }

    /** For a node with {@link Timing#delaying} or {@link Timing#onTime}, which lets its results out by itself. */
    static Holder delaying(LongSupplier oldestMs) {
        return new Holder() {
            @Override
            public void release() {}

            @Override
            public long oldestMs() {
                return oldestMs.getAsLong();
            }

            @Override
            public boolean looksAhead() {
                return true;
            }
        };
    }
}
