package io.millrace.task;

import io.millrace.checkpoint.NameHash;
import io.millrace.checkpoint.TaskTimes;
import io.millrace.time.EventClock;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The clocks of a running task: resumed from its last checkpoint, and read again for each seal. */
final class TaskClocks {
    private final TaskTimes resumed;
    private final Map<NameHash, EventClock> clocks = new HashMap<>();
    private final Map<NameHash, LongSupplier> storeTimes = new HashMap<>();
    private final Map<NameHash, Supplier<TaskTimes.Sink>> sinks = new HashMap<>();

    TaskClocks(TaskTimes resumed) {
        this.resumed = resumed;
    }

    EventClock clock(String name) {
        return clocks.computeIfAbsent(NameHash.of(name), hash -> {
            EventClock clock = new EventClock();
            TaskTimes.Clock saved = resumed.clocks().get(hash);
            if (saved != null) {
                clock.observe(saved.nowMs());
                clock.recall(saved.highestMs());
            }
            return clock;
        });
    }

    boolean wasResumed(String clock) {
        return resumed.clocks().containsKey(NameHash.of(clock));
    }

    TaskTimes.Sink resumedSink(String name) {
        return resumed.sinks().getOrDefault(NameHash.of(name), TaskTimes.Sink.UNKNOWN);
    }

    void trackStore(String name, LongSupplier timeMs) {
        storeTimes.put(NameHash.of(name), timeMs);
    }

    void trackSink(String name, Supplier<TaskTimes.Sink> progress) {
        sinks.put(NameHash.of(name), progress);
    }

    TaskTimes snapshot() {
        return new TaskTimes(
                read(clocks, clock -> new TaskTimes.Clock(clock.nowMs(), Math.max(clock.nowMs(), clock.highestMs()))),
                read(storeTimes, LongSupplier::getAsLong),
                read(sinks, Supplier::get));
    }

    private static <T, V> Map<NameHash, V> read(Map<NameHash, T> sources, Function<T, V> reading) {
        Map<NameHash, V> values = new HashMap<>();
        sources.forEach((name, source) -> values.put(name, reading.apply(source)));
        return values;
    }
}
