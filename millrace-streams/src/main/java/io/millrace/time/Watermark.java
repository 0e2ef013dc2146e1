package io.millrace.time;

/**
 * How far the inputs of a node have come. The other figures are those of its {@link Frontier}.
 *
 * @param prompt for final results, which give up on a silent lane soon
 * @param patient for running results and stores
 */
record Watermark(Laggard prompt, Laggard patient, long furthestMs, long idleMs, long heldFromMs, long clearedAtMs) {
    static final Watermark UNKNOWN = at(EventClock.UNKNOWN);

    /** That of a single lane, with nothing on its way. */
    static Watermark at(long timeMs) {
        Laggard lane = new Laggard(timeMs, "");
        return new Watermark(lane, lane, timeMs, EventClock.UNKNOWN, Long.MAX_VALUE, EventClock.UNKNOWN);
    }

    Laggard of(TimeNode node) {
        return node.prompt ? prompt : patient;
    }
}
