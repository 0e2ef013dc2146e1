package io.millrace.time;

/** A run of timestamps from the future that a clock has seen and not believed. */
final class Doubt {
    /** What it takes to believe them. */
    enum Proof {
        /** That the task's input is known to be that far. */
        INPUT,

        /** That nothing has contradicted them for a moment. One record that ends a test's input then closes its windows. */
        SILENCE,
        /** Either of those. */
        EITHER,

        /** That they have gone on for long. Closed windows can open again, but what a store expires is lost. */
        PERSISTENCE;

        boolean takesInput() {
            return this == INPUT || this == EITHER;
        }

        boolean takesSilence() {
            return this == SILENCE || this == EITHER;
        }
    }

    private static final long SILENCE_MS = 2_000;

    /** For timestamps beyond the tolerance, which are more likely to be wrong. */
    private static final long FAR_SILENCE_MS = 5_000;

    private static final long PERSISTENCE_MS = 300_000;

    /** A run of so many records does not wait, since a store may have to keep them all on the heap. */
    private static final int LONG_RUN = 100_000;

    private static final int SIMULATED_LONG_RUN = 10;

    long highestMs = EventClock.UNKNOWN;

    private int run;
    private long runFirstMs;

    private long runBeganAtMs;

    void add(long timestampMs, Horizon horizon) {
        if (run == 0) {
            runFirstMs = timestampMs;
            runBeganAtMs = horizon.wallMs;
        }
        run = Math.min(run + 1, LONG_RUN);

        highestMs = Math.max(highestMs, timestampMs);
    }

    /** When silence will have proved the run, by the wall clock. */
    long provedAtMs(Horizon horizon) {

        return horizon.simulated ? 0 : runBeganAtMs + (horizon.isFar(runFirstMs) ? FAR_SILENCE_MS : SILENCE_MS);
    }

    /**
     * The time that the run has proved.
     *
     * @param alone whether the clock has seen nothing else
     */
    long provedMs(Proof proof, boolean alone, Horizon horizon) {
        if (proof == Proof.INPUT) {
            return EventClock.UNKNOWN;
        }
        boolean proved = proof != Proof.PERSISTENCE
                ? horizon.wallMs >= provedAtMs(horizon)
                : highestMs - runFirstMs > PERSISTENCE_MS
                        && (horizon.wallMs - runBeganAtMs > PERSISTENCE_MS
                                || run >= (horizon.simulated ? SIMULATED_LONG_RUN : LONG_RUN));
        // Two records vouch only for the earlier of them.
        return proved ? highestMs : alone && run > 1 ? runFirstMs : EventClock.UNKNOWN;
    }
}
