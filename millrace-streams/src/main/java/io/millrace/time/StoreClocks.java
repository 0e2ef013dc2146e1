package io.millrace.time;

/** The clocks by which a task's stores expire their rows. */
public interface StoreClocks {
    /** Ends the limits of a restore. From now on, a write from beyond the horizon is doubted. */
    void start(Horizon horizon);

    /** Keeps a store's clock from passing this time, and lets it catch up with its rows as far as that. */
    void limit(String store, long timeMs);

    /** Drops at once what has expired by this time, unless the store has uncommitted writes. */
    void expire(String store, long timeMs);

    /** Moves a store's clock and its limit back, if they are beyond this time. */
    void takeBack(String store, long timeMs);

    /** False for a store that keeps its own data, and so expires it by a time of its own. */
    boolean cover(String store);

    /** A copy of a store's clock. For any thread. */
    EventClock of(String store);
}
