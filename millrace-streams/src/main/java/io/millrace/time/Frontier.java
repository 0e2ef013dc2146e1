package io.millrace.time;

/**
 * How far a set of lanes had come at one look.
 *
 * @param slowest of all, silent or not
 * @param idleMs the wall-clock time that counts as reached because all have been quiet for long
 * @param heldFromMs the earliest result that an operator on the way still holds
 * @param clearedAtMs all that was in the inputs at this time of the wall clock has been processed
 */
record Frontier(Laggard slowest, long furthestMs, Hindsight hindsight, long idleMs, long heldFromMs, long clearedAtMs) {
    /** That of no lanes, which changes no other that it meets. */
    static final Frontier EMPTY = new Frontier(
            Laggard.NONE,
            EventClock.UNKNOWN,
            new Hindsight(Laggard.NONE, Laggard.NONE, Laggard.NONE, EventClock.UNKNOWN),
            Long.MAX_VALUE,
            Long.MAX_VALUE,
            Long.MAX_VALUE);

    /**
     * The same lanes a little earlier, when it is known which were silent.
     *
     * @param moving the slowest that was not silent
     * @param steady the same, with those that had lately been delivering steadily
     * @param patient the same, with all that had not been silent for long
     */
    record Hindsight(Laggard moving, Laggard steady, Laggard patient, long furthestMs) {}

    /** That of both sets together. */
    Frontier meet(Frontier other) {
        return new Frontier(
                slowest.slower(other.slowest),
                Math.max(furthestMs, other.furthestMs),
                new Hindsight(
                        hindsight.moving.slower(other.hindsight.moving),
                        hindsight.steady.slower(other.hindsight.steady),
                        hindsight.patient.slower(other.hindsight.patient),
                        Math.max(hindsight.furthestMs, other.hindsight.furthestMs)),
                Math.min(idleMs, other.idleMs),
                Math.min(heldFromMs, other.heldFromMs),
                Math.min(clearedAtMs, other.clearedAtMs));
    }

    /** The same lanes, none of which is waited for. */
    Frontier reached() {
        return new Frontier(
                Laggard.NONE,
                furthestMs,
                new Hindsight(Laggard.NONE, Laggard.NONE, Laggard.NONE, hindsight.furthestMs),
                Long.MAX_VALUE,
                Long.MAX_VALUE,
                Long.MAX_VALUE);
    }

    Frontier holdingFrom(long timeMs) {
        return new Frontier(slowest, furthestMs, hindsight, idleMs, timeMs, clearedAtMs);
    }

    /** For lanes that follow the fastest of these others, and so are as far ahead of their own slowest record. */
    Frontier behindBy(Frontier upstream) {
        Hindsight then = upstream.hindsight;
        return new Frontier(
                slowest.behindBy(upstream.slowest, upstream.furthestMs),
                furthestMs,
                new Hindsight(
                        hindsight.moving.behindBy(then.moving, then.furthestMs),
                        hindsight.steady.behindBy(then.steady, then.furthestMs),
                        hindsight.patient.behindBy(then.patient, then.furthestMs),
                        hindsight.furthestMs),
                idleMs,
                heldFromMs,
                clearedAtMs);
    }

    /** For lanes whose own times say nothing of the wall clock. */
    Frontier fedBy(Frontier upstream) {
        return new Frontier(slowest, furthestMs, hindsight, upstream.idleMs, heldFromMs, upstream.clearedAtMs);
    }

    Watermark watermark() {
        long floorMs = idleMs == Long.MAX_VALUE ? EventClock.UNKNOWN : idleMs;
        Laggard least = slowest.orElse(furthestMs).later(new Laggard(floorMs, ""));
        // Where all have stopped, no producer is missing: the input has ended.
        Laggard prompt = hindsight.moving.isNone() ? Laggard.NONE : hindsight.steady;
        return new Watermark(
                least.later(prompt.orElse(hindsight.furthestMs)),
                least.later(hindsight.moving.slower(hindsight.patient).orElse(hindsight.furthestMs)),
                furthestMs,
                floorMs,
                heldFromMs,
                clearedAtMs);
    }
}
