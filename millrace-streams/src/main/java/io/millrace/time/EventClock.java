package io.millrace.time;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How far event time has advanced for one operator or store: to the highest plausible timestamp that it has seen, but no further than its limit.
 *
 * <p>A timestamp from the future is plausible only once the {@link Doubt} about it is over. If that was a mistake, the next record of the present takes the
 * clock back. Nothing else does, short of a replay.
 */
public final class EventClock {
    /** The time of a clock that has seen nothing. Records' timestamps are never negative. */
    public static final long UNKNOWN = -1;

    private long nowMs = UNKNOWN;
    private long highestMs = UNKNOWN;

    private long limitMs = Long.MAX_VALUE;
    private boolean limited;
    private Horizon horizon = Horizon.NONE;
    private List<EventClock> followers = List.of();

    private Doubt.Proof proof = Doubt.Proof.INPUT;
    private @Nullable Doubt doubt;

    /** A record that is behind the clock by no more than this still counts. */
    private long graceMs;

    /** Its highest timestamp before it believed in the future. */
    private long presentMs = UNKNOWN;

    /** A clock for an input partition. One that the tasks upstream vouch for believes only them. */
    public static EventClock ofPartition(Horizon horizon, boolean vouchedFor) {
        EventClock clock = new EventClock();
        clock.judgeBy(horizon, vouchedFor ? Doubt.Proof.INPUT : Doubt.Proof.SILENCE, 0);
        return clock;
    }

    /** From now on it is a store's clock, which doubts what is beyond this horizon. */
    public void judgeBy(Horizon judge) {
        judgeBy(judge, Doubt.Proof.PERSISTENCE, 0);
    }

    void judgeBy(Horizon judge, Doubt.Proof needed, long toleratedMs) {
        horizon = judge;
        proof = needed;
        graceMs = toleratedMs;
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
        long timestampMs = followers.isEmpty() || seenMs > horizon.presentMs ? seenMs : Math.min(seenMs, followedMs());
        boolean usual = doubt == null
                && !horizon.inFuture
                && Math.max(timestampMs, highestMs) <= horizon.presentMs
                && nowMs <= horizon.presentMs;
        if ((usual || admits(timestampMs)) && timestampMs > nowMs) {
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

    private boolean admits(long timestampMs) {
        boolean stored = proof == Doubt.Proof.PERSISTENCE;
        boolean ahead = Math.max(nowMs, highestMs) > horizon.presentMs;
        presentMs = ahead ? presentMs : highestMs;
        // The start of a future record's window may be in the present, and would expire the windows of a backlog.
        if (timestampMs <= horizon.presentMs && !(stored && horizon.inFuture)) {
            // A store sees the start of a window, which stays the same from record to record.
            if (timestampMs > presentMs - (stored ? 1 : 0) || horizon.isCurrent(timestampMs)) {
                presentMs = Math.max(presentMs, timestampMs);
                contradict();
                // A limit may have stopped a store in the present, but still beyond all of its rows that are.
                if (ahead && nowMs > (stored ? presentMs : horizon.presentMs) && nowMs - timestampMs > graceMs) {
                    takeBack(timestampMs);
                }
            }
            return true;
        }
        if (timestampMs <= highestMs) {
            return true;
        }
        if (isPlausible(timestampMs) && (ahead || !stored)) {
            contradict();
            return true;
        }
        addDoubt(timestampMs);
        recall(Objects.requireNonNull(doubt).provedMs(proof, highestMs == UNKNOWN, horizon));
        return isPlausible(timestampMs) && (timestampMs <= highestMs || highestMs > horizon.presentMs);
    }

    /** Whether it would move to this timestamp. A stream that is in the future may go on by the tolerance. */
    public boolean isPlausible(long timestampMs) {
        return timestampMs <= horizon.presentMs
                || (proof.takesInput() && timestampMs <= horizon.inputMs)
                || (highestMs > horizon.presentMs && timestampMs - highestMs <= horizon.toleranceMs);
    }

    /** Where the input decides, a slow partition's records do not disprove a fast one's. */
    private void contradict() {
        if (doubt != null && (proof != Doubt.Proof.INPUT || doubt.highestMs <= highestMs)) {
            doubt = null;
        }
    }

    void addDoubt(long timestampMs) {
        if (doubt == null) {
            doubt = new Doubt();
        }
        doubt.add(timestampMs, horizon);
        horizon.doubts = true;
    }

    /** The highest timestamp that it may yet believe. */
    public long doubtedMs() {
        return doubt == null || doubt.highestMs <= highestMs ? UNKNOWN : doubt.highestMs;
    }

    /** When, by the wall clock, {@link #reconsider} will have something new to believe. */
    long believesAtMs() {
        return proof.takesSilence() && doubt != null && doubtedMs() != UNKNOWN
                ? doubt.provedAtMs(horizon)
                : Long.MAX_VALUE;
    }

    /** Goes back to a time, and forgets all that it has seen beyond. */
    public void takeBack(long timestampMs) {
        nowMs = Math.min(nowMs, timestampMs);
        highestMs = Math.min(highestMs, timestampMs);
        limitMs = limited ? Math.min(limitMs, timestampMs) : limitMs;
        doubt = null;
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

    /** Takes what it has doubted as seen after all, as far as it is proved or the input is known to have come. Returns whether that is anything. */
    boolean reconsider(long reachedMs) {
        long beforeMs = highestMs;
        if (doubt != null) {
            presentMs = highestMs > horizon.presentMs ? presentMs : highestMs;
            long vouchedMs = reachedMs > horizon.presentMs || reachedMs >= doubt.highestMs
                    ? Math.min(reachedMs, doubt.highestMs)
                    : UNKNOWN;
            recall(Math.max(proof.takesInput() ? vouchedMs : UNKNOWN, doubt.provedMs(proof, false, horizon)));
            doubt = doubt.highestMs <= highestMs ? null : doubt;
        }
        return highestMs > beforeMs;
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
