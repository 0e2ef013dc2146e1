package io.millrace.time;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * The event time of a task's operators, stores and sinks, as it is committed.
 *
 * @param storeTimesMs by which stores expire their rows
 * @param sinks those that write to a hop below a processor or an operator that holds results
 * @param retimed the processors and sources that have been seen to change a timestamp
 * @param doubtedMs by clock or partition, the timestamp from the future that it may yet believe
 */
public record TaskTimes(
        Map<NameHash, Clock> clocks,
        Map<NameHash, Long> storeTimesMs,
        Map<NameHash, Sink> sinks,
        Set<NameHash> retimed,
        Map<NameHash, Long> doubtedMs,
        Rewinds rewinds) {
    public static final TaskTimes NONE = new TaskTimes(Map.of(), Map.of(), Map.of(), Set.of(), Map.of(), Rewinds.NONE);

    /** An operator's time, and the highest plausible timestamp that it has seen. A watermark may keep the two apart. */
    public record Clock(long nowMs, long highestMs) {
        Clock max(Clock other) {
            return new Clock(Math.max(nowMs, other.nowMs), Math.max(highestMs, other.highestMs));
        }
    }

    /**
     * What the readers of a hop need to know of one writer.
     *
     * @param writtenMs the highest plausible timestamp that it has written
     * @param held by the operators above it
     */
    public record Sink(long writtenMs, Held held) {
        private static final Sink UNKNOWN = new Sink(EventClock.UNKNOWN, Held.NONE);

        Sink max(Sink other) {
            return new Sink(Math.max(writtenMs, other.writtenMs), held.and(other.held));
        }
    }

    /**
     * When offsets were last found to have been moved back, by the wall clock, or 0. Replayed records would all be late by
     * the clocks of the first run. It is a time and no count, since the move may have erased the last checkpoint.
     *
     * @param ownMs those of this task
     * @param upstreamMs the latest of the tasks upstream that its clocks have followed
     * @param pending whether the task has yet to act on a move of its own offsets; never so in a commit
     */
    public record Rewinds(long ownMs, long upstreamMs, boolean pending) {
        public static final Rewinds NONE = new Rewinds(0, 0, false);

        /** Stands for the time of a move upstream that has yet to be judged there. */
        static final long UNDECIDED = Long.MAX_VALUE;

        long reportedMs() {
            return pending ? UNDECIDED : ownMs;
        }
    }

    /** The same, for a task whose offsets have been moved back. Its stores are restored by the old times, so that what had expired stays gone. */
    public TaskTimes rewound(long nowMs) {
        return new TaskTimes(
                clocks,
                storeTimesMs,
                Map.of(),
                retimed,
                Map.of(),
                new Rewinds(Math.max(rewinds.ownMs + 1, nowMs), rewinds.upstreamMs, true));
    }

    /** Those of a task that has only these clocks and stores. */
    public static TaskTimes of(Map<NameHash, Clock> clocks, Map<NameHash, Long> storeTimesMs) {
        return new TaskTimes(clocks, storeTimesMs, Map.of(), Set.of(), Map.of(), Rewinds.NONE);
    }

    Sink sink(NameHash name) {
        return sinks.getOrDefault(name, Sink.UNKNOWN);
    }

    /** The later of each figure. A task's inputs can have different checkpoints, as after a redeploy that merged them. */
    public TaskTimes max(TaskTimes other) {
        Set<NameHash> either = new HashSet<>(retimed);
        either.addAll(other.retimed);
        return new TaskTimes(
                merge(clocks, other.clocks, Clock::max),
                merge(storeTimesMs, other.storeTimesMs, Math::max),
                merge(sinks, other.sinks, Sink::max),
                either,
                merge(doubtedMs, other.doubtedMs, Math::max),
                new Rewinds(
                        Math.max(rewinds.ownMs, other.rewinds.ownMs),
                        Math.max(rewinds.upstreamMs, other.rewinds.upstreamMs),
                        false));
    }

    private static <V> Map<NameHash, V> merge(Map<NameHash, V> one, Map<NameHash, V> other, BinaryOperator<V> later) {
        Map<NameHash, V> both = new HashMap<>(one);
        other.forEach((name, value) -> both.merge(name, value, later));
        return both;
    }
}
