package io.millrace.runtime.worker;

/**
 * For how long the {@link TimeWatch} pauses between looks.
 *
 * @param urgent whether results wait for the watermarks
 * @param local whether this process runs every watched task, and so has their checkpoints without reading them
 */
record LookPace(boolean urgent, boolean local, int partitions) {
    /** The pause between looks while results wait and things move. Many partitions lengthen it, to a millisecond for each. */
    static final long BUSY_MS = 100;

    /** The same if other processes run some of the tasks, so that a look also reads the topic of checkpoints. */
    private static final long REMOTE_BUSY_MS = 250;

    /** What the pause grows to while nothing changes, and what it is if watermarks only let rows expire. */
    static final long SLOW_MS = 1_000;

    /** The latter, if a look also reads the topic of checkpoints. */
    private static final long REMOTE_SLOW_MS = 2_000;
    /** What those grow to in turn. */
    private static final long IDLE_MS = 5_000;

    /** While things move. */
    long busyMs() {
        if (!urgent) {
            return local ? SLOW_MS : REMOTE_SLOW_MS;
        }
        return Math.max(local ? BUSY_MS : REMOTE_BUSY_MS, Math.min(SLOW_MS, partitions));
    }

    /** The pause that follows this one if nothing has changed. */
    long afterMs(long pauseMs) {
        return Math.max(busyMs(), urgent ? Math.min(SLOW_MS, pauseMs * 5 / 4) : Math.min(IDLE_MS, 2 * pauseMs));
    }
}
