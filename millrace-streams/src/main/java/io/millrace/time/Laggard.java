package io.millrace.time;

/** The slowest of some lanes, and its time. */
record Laggard(long timeMs, String name) {
    static final Laggard NONE = new Laggard(Long.MAX_VALUE, "");

    boolean isNone() {
        return name.isEmpty();
    }

    Laggard slower(Laggard other) {
        return isNone() || other.timeMs < timeMs ? other : this;
    }

    Laggard later(Laggard other) {
        return other.timeMs > timeMs || (other.timeMs == timeMs && !other.isNone()) ? other : this;
    }

    /** Only what was sent is free: the first lane to wake up must not make the others late. */
    Laggard atMost(long furthestMs) {
        return furthestMs < timeMs ? new Laggard(furthestMs, name) : this;
    }

    /** Goes back by as much as the slowest lane upstream is behind the furthest. */
    Laggard behindBy(Laggard upstream, long furthestMs) {
        if (isNone() || upstream.timeMs >= furthestMs) {
            return this;
        }
        return new Laggard(
                upstream.timeMs < 0 || timeMs < 0
                        ? EventClock.UNKNOWN
                        : Math.max(EventClock.UNKNOWN, timeMs - (furthestMs - upstream.timeMs)),
                upstream.name);
    }
}
