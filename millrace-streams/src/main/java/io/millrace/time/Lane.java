package io.millrace.time;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * A sequence of records in which grace covers the disorder: an input partition, or what one task writes with
 * timestamps of its own making. It is <i>silent</i> while its time stands still although it is caught up.
 *
 * <p>A reader is seldom caught up at the very moment of a look, so silence is judged in hindsight: a lane was silent
 * at a mark if its reader has since processed all that there was then, and its time has not moved.
 */
final class Lane {
    /** For how long records must have come without a pause for a lane to be steady. */
    private static final long STEADY_RUN_MS = 1_000;

    private final String name;
    private final List<TopicPartition> backlog;
    private final TimeSettings settings;

    // These are times of the reporter's stopwatch.
    private long movedAtMs;
    private long grewAtMs;
    private long runFromMs;

    private long timeMs = EventClock.UNKNOWN;
    private long furthestMs = EventClock.UNKNOWN;
    private long lastPresentMs = EventClock.UNKNOWN;
    private long size = Long.MIN_VALUE;
    private boolean steady;

    private long markTimeMs = EventClock.UNKNOWN;
    private long markFurthestMs = EventClock.UNKNOWN;
    private long markStillMs;

    /** How it stood at the last mark that was judged. */
    private Watermark.Hindsight hindsight;

    private long clearedAtMs = EventClock.UNKNOWN;
    private long clearsAtMs = EventClock.UNKNOWN;
    private long clearsWithEnd;

    /** @param backlog the partitions whose unprocessed records can move its time */
    Lane(String name, List<TopicPartition> backlog, TimeSettings settings, long stopwatchMs) {
        this.name = name;
        this.backlog = backlog;
        this.settings = settings;
        this.movedAtMs = stopwatchMs;
        this.hindsight = judged(0, false);
    }

    /** @param sizeNow a figure that changes as records arrive */
    void observe(long seenMs, long sizeNow, long presentMs, long stopwatchMs) {
        // One leap into the future frees what was sent, but the lane may yet go on from where it was.
        boolean leapt = seenMs > presentMs
                && timeMs >= 0
                && timeMs <= presentMs
                && (furthestMs == timeMs || furthestMs == seenMs);
        long timeNowMs = leapt ? timeMs : seenMs;
        furthestMs = seenMs;
        lastPresentMs = seenMs <= presentMs ? seenMs : lastPresentMs;
        if (sizeNow != size) {
            if (size == Long.MIN_VALUE || stopwatchMs - grewAtMs >= TimeSettings.PAUSE_MS) {
                runFromMs = stopwatchMs;
            }
            size = sizeNow;
            grewAtMs = stopwatchMs;
        }
        if (timeNowMs != timeMs) {
            timeMs = timeNowMs;
            movedAtMs = stopwatchMs;
            steady = grewAtMs - runFromMs >= STEADY_RUN_MS;
        }
    }

    /** Follows how old the oldest unprocessed record of a partition can be. */
    void observeBacklog(Look.Partition partition, long atMs) {
        if (partition.offset() >= Math.min(clearsWithEnd, partition.end()) || clearsAtMs == EventClock.UNKNOWN) {
            clearedAtMs = partition.offset() >= partition.end() ? atMs : clearsAtMs;
            clearsAtMs = atMs;
            clearsWithEnd = partition.end();
        }
    }

    void mark(long stopwatchMs) {
        markTimeMs = timeMs;
        markFurthestMs = furthestMs;
        markStillMs = stopwatchMs - movedAtMs;
    }

    /** Whether it may have been silent at the mark, and its reader has yet to show it. */
    boolean isUndecided(Look mark, Look now) {
        return timeMs == markTimeMs && markStillMs >= settings.silenceMs() && !hasProcessed(now, mark);
    }

    void judge(Look mark, Look now, long stopwatchMs) {
        boolean still = timeMs == markTimeMs && hasProcessed(now, mark);
        hindsight = judged(!still ? 0 : hasProcessed(now, now) ? stopwatchMs - movedAtMs : markStillMs, steady);
    }

    private Watermark.Hindsight judged(long silentMs, boolean wasSteady) {
        Laggard self = new Laggard(markTimeMs, name);
        return new Watermark.Hindsight(
                silentMs < settings.silenceMs() ? self : Laggard.NONE,
                silentMs < (wasSteady ? settings.steadySilenceMs() : settings.silenceMs()) ? self : Laggard.NONE,
                silentMs < settings.patientSilenceMs() ? self : Laggard.NONE,
                markFurthestMs);
    }

    private boolean hasProcessed(Look readers, Look ends) {
        return backlog.stream().allMatch(partition -> {
            Look.Partition reader = readers.of(partition);
            return reader.endAtMs() >= ends.atMs()
                    && reader.offset() >= Math.min(ends.of(partition).end(), reader.end());
        });
    }

    /** @param contactMs for how long the cluster has been in reach */
    Watermark watermark(Look now, long stopwatchMs, long contactMs) {
        boolean idle =
                Math.min(contactMs, stopwatchMs - grewAtMs) >= settings.idleAdvanceMs() && hasProcessed(now, now);
        return new Watermark(
                new Laggard(timeMs, name),
                furthestMs,
                lastPresentMs,
                hindsight,
                idle ? now.atMs() - settings.idleAdvanceMs() : EventClock.UNKNOWN,
                Held.NONE,
                clearedAtMs);
    }
}
