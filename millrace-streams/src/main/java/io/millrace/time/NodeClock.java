package io.millrace.time;

import io.millrace.support.Durations;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One clock of a running task, with what moves it and what it lets out. */
final class NodeClock {
    /** Whose watermark it waits for. */
    enum Scope {
        /** It goes by its own records alone. */
        NONE,
        /** Only for what operators of its own task hold. */
        HELD,
        /** That of its task's partitions. */
        TASK,
        /** That of all tasks. */
        APPLICATION
    }

    final TimeNode node;
    final EventClock clock;
    List<? extends TimedInput> inputs = List.of();
    Scope scope = Scope.NONE;

    /** The node that asked for the clock. Failures and metrics bear its name. */
    String owner;

    @Nullable
    Holder holder;

    @Nullable
    ProcessorTime processor;

    /** The time up to which it has let its results out. */
    private long releasedMs;

    /** The caches above it were last emptied for a move to this time. */
    long flushedForMs = EventClock.UNKNOWN;

    /** Whether the watermark is all that stops its clock. */
    boolean atWatermark = true;

    volatile String heldBy = "";

    private long trailedMs = EventClock.UNKNOWN;
    private long trailMs;

    NodeClock(TimeNode node, EventClock clock) {
        this.node = node;
        this.clock = clock;
        this.owner = node.name;
        this.releasedMs = clock.nowMs();
    }

    void place(List<? extends TimedInput> all, TimeFlow flow) {
        TimeSettings settings = flow.settings;
        inputs = settings.oneTask()
                ? all
                : all.stream()
                        .filter(input -> node.sources.contains(flow.node(input.source())))
                        .toList();
        if (node.isBehindHop() && !settings.oneTask()) {
            scope = Scope.APPLICATION;
        } else if (settings.watermarks() && !node.isProcessor()) {
            boolean merges = inputs.size() > 1 && settings.maxTaskIdleMs() >= 0 && !settings.oneTask();
            scope = merges ? Scope.TASK : node.wouldLoseHeldResults() ? Scope.HELD : Scope.NONE;
        }
        if (scope != Scope.NONE) {
            clock.limitTo(EventClock.UNKNOWN);
        }
    }

    void advanceTo(long timeMs, TimedTask task) {
        if (processor != null) {
            processor.advanceTo(timeMs);
        } else {
            clock.advanceTo(timeMs);
        }
        if (holder != null && clock.nowMs() != releasedMs) {
            releasedMs = clock.nowMs();
            task.runBetweenRecords(owner, releasedMs, holder::release);
        }
    }

    boolean isHeldBack() {
        return clock.nowMs() < clock.highestMs();
    }

    long inputTimeMs() {
        long timeMs = EventClock.UNKNOWN;
        for (TimedInput input : inputs) {
            timeMs = Math.max(timeMs, input.timeMs());
        }
        return timeMs;
    }

    Held held() {
        long seenMs = atWatermark ? clock.highestMs() : EventClock.UNKNOWN;
        for (TimedInput input : inputs) {
            Doubt doubt = input.clock().doubt();
            seenMs = doubt.provedAtMs() == Long.MAX_VALUE ? seenMs : Math.max(seenMs, doubt.doubtedMs());
        }
        long fromMs = heldFromMs();
        Boundary holds = Objects.requireNonNull(node.timing.holds());
        return new Held(
                fromMs, holds.at(seenMs) > Math.max(fromMs, holds.at(clock.nowMs())) ? clock.nowMs() : Long.MAX_VALUE);
    }

    private long heldFromMs() {
        Boundary holds = node.timing.holds();
        if (holds == null || holder == null) {
            return Long.MAX_VALUE;
        }
        if (holder.looksAhead()) {
            return holder.oldestMs();
        }
        long fromMs = holds.at(clock.nowMs());
        fromMs = fromMs > clock.highestMs() ? fromMs : Math.max(fromMs, holder.oldestMs());
        return fromMs > clock.highestMs() ? Long.MAX_VALUE : Math.max(0, fromMs - holder.disorderMs());
    }

    /** Where its clock must be for it to hold nothing that is waited for. */
    long releasesMs(Demand.Need need) {
        Boundary holds = node.timing.holds();
        if (holds == null || holder == null || need.beforeMs() == 0 || heldFromMs() >= need.beforeMs()) {
            return EventClock.UNKNOWN;
        }
        long beforeMs = holder.looksAhead()
                ? need.beforeMs()
                : Math.min(Durations.sum(need.beforeMs(), holder.disorderMs()), Durations.sum(clock.highestMs(), 1));
        return Math.min(need.watermarkMs(), holds.reaches(beforeMs));
    }

    /** Below a processor that changes timestamps, its own are taken to keep their distance from those of the input. */
    long retimed(long watermarkMs, long furthestMs, long presentMs) {
        long highestMs = clock.highestMs();
        // A record from the future that this clock believes, and its input does not, says nothing of that distance.
        boolean unvouched = highestMs > presentMs
                && inputTimeMs() <= presentMs
                && (furthestMs > presentMs
                        || inputs.stream().anyMatch(input -> input.clock().doubtedMs() != EventClock.UNKNOWN));
        if (highestMs != trailedMs && !unvouched) {
            trailedMs = highestMs;
            trailMs = inputTimeMs() - highestMs;
        }
        if (watermarkMs < 0) {
            return watermarkMs;
        }
        return trailMs < 0 ? Durations.sum(watermarkMs, -trailMs) : Math.max(EventClock.UNKNOWN, watermarkMs - trailMs);
    }

    /** Whether a move between these times closes a window or lets a result out. */
    boolean crosses(long fromMs, long toMs) {
        Boundary holds = node.timing.holds();
        Boundary closes = node.timing.closes();
        return closes.at(toMs) > closes.at(fromMs) || (holds != null && holds.at(toMs) > holds.at(fromMs));
    }
}
