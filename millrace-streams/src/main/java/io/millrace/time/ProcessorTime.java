package io.millrace.time;

import org.jspecify.annotations.Nullable;

/** Event time around one of the user's processors: whether it changes timestamps, and its stream time behind a hop. */
public final class ProcessorTime {
    /** Of about 50 bytes each. */
    private static final int MAX_STOPS = 2_048;

    private final Runnable onRetimed;

    /** Null unless it is behind a hop. */
    private final @Nullable EventClock clock;

    private final Punctuations punctuations = new Punctuations();

    /** Times that records have reached. The clock stops at each, so that punctuation runs as often as it would without a watermark. */
    private final ThinningQueue<Long> stops = new ThinningQueue<>(MAX_STOPS);

    private long nextStopMs;
    private long receivedMs = EventClock.UNKNOWN;
    private long lowestMs = Long.MAX_VALUE;
    private boolean retimed;

    ProcessorTime(@Nullable EventClock clock, Runnable onRetimed) {
        this.clock = clock;
        this.onRetimed = onRetimed;
    }

    public void received(long timestampMs) {
        receivedMs = timestampMs;
    }

    public void forwarded(long timestampMs) {
        if (timestampMs != receivedMs && !retimed) {
            retimed = true;
            onRetimed.run();
        }
    }

    /** Whether its stream time is its own, and not that of its task. */
    public boolean followsWatermark() {
        return clock != null;
    }

    public Punctuations punctuations() {
        return punctuations;
    }

    /** Until there is a watermark it is the lowest timestamp seen, since applications store it and compute with it. */
    public long streamTimeMs() {
        long nowMs = clock == null ? EventClock.UNKNOWN : clock.nowMs();
        return nowMs == EventClock.UNKNOWN && lowestMs != Long.MAX_VALUE ? lowestMs : nowMs;
    }

    /** Takes each record of the task. */
    void observe(long timestampMs) {
        if (clock != null) {
            lowestMs = Math.min(lowestMs, timestampMs);
            long beforeMs = clock.nowMs();
            clock.observe(timestampMs);
            if (clock.nowMs() < beforeMs) {
                tookBack(clock.nowMs());
            }
            long intervalMs = punctuations.shortestMs;
            if (clock.highestMs() >= nextStopMs && intervalMs != Long.MAX_VALUE) {
                stops.add(clock.highestMs());
                nextStopMs = new Boundary(0, intervalMs, intervalMs).at(clock.highestMs());
            }
        }
    }

    void tookBack(long timeMs) {
        punctuations.takeBack(timeMs);
        stops.clear();
        nextStopMs = 0;
    }

    void advanceTo(long timeMs) {
        while (clock != null && clock.nowMs() < timeMs) {
            Long stopMs = stops.first();
            clock.advanceTo(stopMs != null && stopMs <= timeMs ? stops.removeFirst() : timeMs);
            punctuations.runDue(clock.nowMs());
        }
    }
}
