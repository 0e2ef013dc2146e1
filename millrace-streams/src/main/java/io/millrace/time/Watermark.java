package io.millrace.time;

/**
 * How far a set of lanes, such as all that feed a node, had come at one look.
 *
 * @param slowest of all, silent or not
 * @param presentMs the furthest that any has been without being in the future
 * @param quietUntilMs the wall-clock time that counts as reached because all have been quiet for long
 * @param held by the operators on the way
 * @param clearedAtMs all that was in the inputs at this time of the wall clock has been processed
 */
record Watermark(
        Laggard slowest,
        long furthestMs,
        long presentMs,
        Hindsight hindsight,
        long quietUntilMs,
        Held held,
        long clearedAtMs) {
    /** That of no lanes, which changes no other that it meets. */
    static final Watermark EMPTY = at(EventClock.UNKNOWN).reached();

    static final Watermark UNKNOWN = at(EventClock.UNKNOWN);

    /**
     * The same lanes a little earlier, when it is known which were silent.
     *
     * @param moving the slowest that was not silent
     * @param steady the same, with those that had lately been delivering steadily
     * @param patient the same, with all that had not been silent for long
     */
    record Hindsight(Laggard moving, Laggard steady, Laggard patient, long furthestMs) {
        static Hindsight unawaited(long furthestMs) {
            return new Hindsight(Laggard.NONE, Laggard.NONE, Laggard.NONE, furthestMs);
        }
    }

    /** That of a single lane, with nothing on its way. */
    static Watermark at(long timeMs) {
        return new Watermark(
                Laggard.NONE,
                timeMs,
                timeMs,
                Hindsight.unawaited(timeMs),
                Long.MAX_VALUE,
                Held.NONE,
                EventClock.UNKNOWN);
    }

    /** That of both sets together. */
    Watermark meet(Watermark other) {
        return new Watermark(
                slowest.slower(other.slowest),
                Math.max(furthestMs, other.furthestMs),
                Math.max(presentMs, other.presentMs),
                new Hindsight(
                        hindsight.moving.slower(other.hindsight.moving),
                        hindsight.steady.slower(other.hindsight.steady),
                        hindsight.patient.slower(other.hindsight.patient),
                        Math.max(hindsight.furthestMs, other.hindsight.furthestMs)),
                Math.min(quietUntilMs, other.quietUntilMs),
                held.and(other.held),
                Math.min(clearedAtMs, other.clearedAtMs));
    }

    /** The same lanes, none of which is waited for. */
    Watermark reached() {
        return new Watermark(
                Laggard.NONE,
                furthestMs,
                presentMs,
                Hindsight.unawaited(hindsight.furthestMs),
                Long.MAX_VALUE,
                Held.NONE,
                Long.MAX_VALUE);
    }

    /** The same lanes, of which nothing has got through. */
    Watermark unsent() {
        Hindsight then = new Hindsight(hindsight.moving, hindsight.steady, hindsight.patient, EventClock.UNKNOWN);
        return new Watermark(slowest, EventClock.UNKNOWN, EventClock.UNKNOWN, then, quietUntilMs, held, clearedAtMs);
    }

    Watermark holding(Held all) {
        return new Watermark(slowest, furthestMs, presentMs, hindsight, quietUntilMs, all, clearedAtMs);
    }

    /** For lanes that follow the fastest of these others, and so are as far ahead of their own slowest record. */
    Watermark behindBy(Watermark upstream) {
        Hindsight then = upstream.hindsight;
        return new Watermark(
                behind(slowest, upstream.slowest, upstream.furthestMs, upstream),
                furthestMs,
                presentMs,
                new Hindsight(
                        behind(hindsight.moving, then.moving, then.furthestMs, upstream),
                        behind(hindsight.steady, then.steady, then.furthestMs, upstream),
                        behind(hindsight.patient, then.patient, then.furthestMs, upstream),
                        hindsight.furthestMs),
                quietUntilMs,
                held,
                clearedAtMs);
    }

    /** A lane in the present has not followed one that is in the future, which may stay there for good. */
    private Laggard behind(Laggard lane, Laggard slower, long fastestMs, Watermark upstream) {
        boolean present = lane.timeMs() <= presentMs && slower.timeMs() >= 0 && slower.timeMs() <= upstream.presentMs;
        return lane.behindBy(slower, present ? Math.min(fastestMs, upstream.presentMs) : fastestMs);
    }

    /** For lanes whose own times say nothing of the wall clock. */
    Watermark fedBy(Watermark upstream) {
        return new Watermark(
                slowest, furthestMs, presentMs, hindsight, upstream.quietUntilMs, held, upstream.clearedAtMs);
    }

    /** The time to which the wall clock has moved it, if any. */
    long idleMs() {
        return quietUntilMs == Long.MAX_VALUE ? EventClock.UNKNOWN : quietUntilMs;
    }

    /** Its time for a node, and the lane that decides it. Running results and stores wait longer for a silent one. */
    Laggard of(TimeNode node) {
        return node.prompt ? prompt() : atLeast(hindsight.moving.slower(hindsight.patient));
    }

    /** The same for final results. */
    Laggard prompt() {
        // Where all have stopped, no producer is missing: the input has ended.
        return atLeast(hindsight.moving.isNone() ? Laggard.NONE : hindsight.steady);
    }

    private Laggard atLeast(Laggard awaited) {
        Laggard lane =
                slowest.atMost(furthestMs).later(new Laggard(idleMs(), "")).later(awaited.atMost(hindsight.furthestMs));
        return lane.timeMs() > held.clockMs() ? new Laggard(held.clockMs(), lane.name()) : lane;
    }
}
