package io.millrace.time;

/**
 * The settings that event time depends on. The largest value stands for never.
 *
 * @param maxTaskIdleMs as the user set it; negative if tasks never wait for an input
 * @param patienceMs for how long running results wait for a silent partition
 * @param commitIntervalMs the one that the user chose, or 0
 * @param oneTask whether one task runs the whole topology, as in the test driver
 */
public record TimeSettings(
        boolean watermarks,
        long maxTaskIdleMs,
        long patienceMs,
        long idleAdvanceMs,
        long futureToleranceMs,
        long commitIntervalMs,
        boolean oneTask) {
    /** Longer than a producer usually keeps one partition's batch behind another's. */
    static final long PAUSE_MS = 2_000;

    /** Longer than a producer usually takes to restart. */
    private static final long STEADY_MS = 30_000;

    /** For how long final results wait for a silent partition. */
    long silenceMs() {
        return Math.max(PAUSE_MS, maxTaskIdleMs);
    }

    /** The same for one that was delivering steadily, while others go on. */
    long steadySilenceMs() {
        return Math.min(Math.max(STEADY_MS, silenceMs()), patientSilenceMs());
    }

    long patientSilenceMs() {
        return Math.max(patienceMs, silenceMs());
    }

    /** Whether event time follows the wall clock while input is quiet. */
    public boolean idles() {
        return idleAdvanceMs != Long.MAX_VALUE && !oneTask;
    }
}
