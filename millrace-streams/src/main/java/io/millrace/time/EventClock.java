package io.millrace.time;

import java.util.List;

/**
 * How far event time has advanced for one operator or store: to the highest plausible timestamp that it has seen, but no further than its limit.
 *
 * <p>Its {@link Doubt} says what is plausible, and takes it back from the future. Nothing else does, short of a replay.
 */
public final class EventClock {
    /** The time of a clock that has seen nothing. Records' timestamps are never negative. */
    public static final long UNKNOWN = -1;

    private long nowMs = UNKNOWN;
    private long highestMs = UNKNOWN;

    private long limitMs = Long.MAX_VALUE;
    private boolean limited;
    private List<EventClock> followers = List.of();
    private final Doubt doubt = new Doubt(this);

    /** A clock for an input partition. One that the tasks upstream vouch for believes only them. */
    public static EventClock ofPartition(Horizon horizon, boolean vouchedFor) {
        EventClock clock = new EventClock();
        clock.doubt.judgeBy(horizon, vouchedFor ? Doubt.Proof.INPUT : Doubt.Proof.SILENCE, 0);
        return clock;
    }

    /** From now on it is a store's clock, which doubts what is beyond this horizon. */
    public void judgeBy(Horizon judge) {
        doubt.judgeBy(judge, Doubt.Proof.PERSISTENCE, 0);
    }

    Doubt doubt() {
        return doubt;
    }

    /** Catches up with what it has seen as far as the new limit allows. A lower limit does not take it back. */
    public void limitTo(long timestampMs) {
        limitMs = timestampMs;
        limited = true;
        advanceTo(Math.min(highestMs, limitMs));
    }

    /** Drops the limit, and forgets what was seen beyond it. */
    public void lift() {
        highestMs = nowMs;
        limitMs = Long.MAX_VALUE;
        limited = false;
    }

    /** Whether it waits for a watermark, so that where it stands at a given record depends on the speed of other tasks. */
    public boolean isLimited() {
        return limited;
    }

    public void observe(long seenMs) {
        long timestampMs = followers.isEmpty() || doubt.isFuture(seenMs) ? seenMs : Math.min(seenMs, followedMs());
        if (doubt.admits(timestampMs)) {
            recall(timestampMs);
            advanceTo(Math.min(timestampMs, limitMs));
        }
    }

    /** In a replay, a stored aggregate bears the timestamp of a record that has yet to come again. */
    private long followedMs() {
        long reachedMs = UNKNOWN;
        for (int i = 0; i < followers.size(); i++) {
            reachedMs = Math.max(reachedMs, Math.max(followers.get(i).highestMs, followers.get(i).nowMs));
        }
        return reachedMs;
    }

    /** Whether it would move to this timestamp. */
    public boolean isPlausible(long timestampMs) {
        return doubt.isPlausible(timestampMs);
    }

    /** The highest timestamp that it may yet believe. */
    public long doubtedMs() {
        return doubt.doubtedMs();
    }

    /** Goes back to a time, and forgets all that it has seen beyond. */
    public void takeBack(long timestampMs) {
        nowMs = Math.min(nowMs, timestampMs);
        highestMs = Math.min(highestMs, timestampMs);
        limitMs = limited ? Math.min(limitMs, timestampMs) : limitMs;
        doubt.drop();
    }

    /** Goes on from a time that it has had before. */
    public void resumeAt(long timestampMs) {
        recall(timestampMs);
        advanceTo(timestampMs);
    }

    /** Takes a timestamp as seen, without moving until a limit is next set. */
    public void recall(long timestampMs) {
        highestMs = Math.max(highestMs, timestampMs);
    }

    /** Moves on to a time that is known to have been reached, whatever the limit. */
    public void advanceTo(long timestampMs) {
        if (timestampMs > nowMs) {
            nowMs = timestampMs;
            for (int i = 0; i < followers.size(); i++) {
                followers.get(i).advanceTo(timestampMs);
            }
        }
    }

    /** Has these clocks move whenever they would otherwise be behind this one. */
    void lead(List<EventClock> clocks) {
        followers = clocks;
        clocks.forEach(clock -> clock.advanceTo(nowMs));
    }

    public long nowMs() {
        return nowMs;
    }

    /** The highest plausible timestamp that it has seen. */
    public long highestMs() {
        return highestMs;
    }

    /** The time up to which windows are closed, given how long they wait for records that are out of order. */
    public long closeTimeMs(long graceMs) {
        return nowMs - graceMs;
    }

    /** Whether a window that ends before {@code endMs}, exclusive, takes no more records. */
    public boolean isClosed(long endMs, long graceMs) {
        return endMs <= closeTimeMs(graceMs);
    }

    /** The earliest time that a store with this retention still keeps. */
    public long oldestRetainedMs(long retentionMs) {
        return nowMs - retentionMs + 1;
    }
}
