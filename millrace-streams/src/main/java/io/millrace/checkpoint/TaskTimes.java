package io.millrace.checkpoint;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * The event time of a task's operators, stores and repartition sinks.
 *
 * @param storeTimesMs by which stores expire their rows, for those whose time is not that of a clock of their name
 */
public record TaskTimes(Map<NameHash, Clock> clocks, Map<NameHash, Long> storeTimesMs, Map<NameHash, Sink> sinks) {
    public static final TaskTimes NONE = new TaskTimes(Map.of(), Map.of(), Map.of());

    /** Stands for a figure that does not apply. */
    public static final long ABSENT = Long.MIN_VALUE;

    /** An operator's time, and the highest plausible timestamp that it has seen. A watermark may keep the two apart. */
    public record Clock(long nowMs, long highestMs) {
        Clock max(Clock other) {
            return new Clock(Math.max(nowMs, other.nowMs), Math.max(highestMs, other.highestMs));
        }
    }

    /**
     * What the readers of a repartition topic need to know of one writer. The last three figures are {@link #ABSENT}
     * unless a node above the sink may delay or change timestamps.
     *
     * @param watermarkMs the watermark that had reached the sink, or the largest value if it waits for none
     * @param highestMs the highest plausible timestamp that it has written
     * @param delayMs for how long operators above it may hold a record back
     * @param floorMs the time before which it will write nothing more
     */
    public record Sink(long watermarkMs, long highestMs, long delayMs, long floorMs) {
        public static final Sink UNKNOWN = new Sink(ABSENT, ABSENT, ABSENT, ABSENT);

        Sink max(Sink other) {
            return new Sink(
                    Math.max(watermarkMs, other.watermarkMs),
                    Math.max(highestMs, other.highestMs),
                    Math.max(delayMs, other.delayMs),
                    Math.max(floorMs, other.floorMs));
        }
    }

    /** The later of each figure. A task's inputs can have different checkpoints, as after a redeploy that merged them. */
    TaskTimes max(TaskTimes other) {
        return new TaskTimes(
                merge(clocks, other.clocks, Clock::max),
                merge(storeTimesMs, other.storeTimesMs, Math::max),
                merge(sinks, other.sinks, Sink::max));
    }

    private static <V> Map<NameHash, V> merge(Map<NameHash, V> one, Map<NameHash, V> other, BinaryOperator<V> later) {
        Map<NameHash, V> both = new HashMap<>(one);
        other.forEach((name, value) -> both.merge(name, value, later));
        return both;
    }
}
