package io.millrace.time;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The clocks of a running task: resumed from its last checkpoint, and read again for each seal. */
final class TaskClocks {
    private final TaskTimes resumed;
    private final Map<NameHash, EventClock> clocks = new HashMap<>();
    private final Map<NameHash, Doubt> doubting = new HashMap<>();
    private final Map<NameHash, LongSupplier> storeTimes = new HashMap<>();
    private final Map<NameHash, Supplier<TaskTimes.Sink>> sinks = new HashMap<>();

    /** See {@link TaskTimes#retimed}. */
    final Set<NameHash> retimed;

    /** See {@link TaskTimes.Rewinds#upstreamMs}. */
    long followedRewindMs;

    TaskClocks(TaskTimes resumed) {
        this.resumed = resumed;
        this.followedRewindMs = resumed.rewinds().upstreamMs();
        this.retimed = new HashSet<>(resumed.retimed());
    }

    EventClock clock(String name) {
        return clocks.computeIfAbsent(NameHash.of(name), hash -> {
            EventClock clock = new EventClock();
            TaskTimes.Clock saved = resumed.clocks().get(hash);
            if (saved != null) {
                clock.resumeAt(saved.nowMs());
                clock.recall(saved.highestMs());
            }
            return clock;
        });
    }

    /** Has a clock go on doubting what it did at the last commit, and commits what it doubts from now on. */
    void trackDoubt(String name, EventClock clock) {
        NameHash hash = NameHash.of(name);
        doubting.put(hash, clock.doubt());
        Long doubtedMs = resumed.doubtedMs().get(hash);
        if (doubtedMs != null) {
            clock.doubt().add(doubtedMs);
        }
    }

    Collection<Doubt> doubting() {
        return doubting.values();
    }

    int rewinds() {
        return (int) (resumed.rewinds().ownMs() + followedRewindMs);
    }

    boolean isRewound() {
        return resumed.rewinds().pending();
    }

    boolean wasResumed(String clock) {
        return resumed.clocks().containsKey(NameHash.of(clock));
    }

    TaskTimes.Sink resumedSink(TimeNode sink) {
        return resumed.sink(sink.hash);
    }

    void trackStore(String name, LongSupplier timeMs) {
        storeTimes.put(NameHash.of(name), timeMs);
    }

    void trackSink(String name, Supplier<TaskTimes.Sink> progress) {
        sinks.put(NameHash.of(name), progress);
    }

    TaskTimes snapshot() {
        Map<NameHash, Long> doubtedMs = read(doubting, Doubt::committedMs);
        doubtedMs.values().removeIf(timeMs -> timeMs == EventClock.UNKNOWN);
        return new TaskTimes(
                read(clocks, clock -> new TaskTimes.Clock(clock.nowMs(), Math.max(clock.nowMs(), clock.highestMs()))),
                read(storeTimes, LongSupplier::getAsLong),
                read(sinks, Supplier::get),
                Set.copyOf(retimed),
                doubtedMs,
                new TaskTimes.Rewinds(resumed.rewinds().ownMs(), followedRewindMs, false));
    }

    private static <T, V> Map<NameHash, V> read(Map<NameHash, T> sources, Function<T, V> reading) {
        Map<NameHash, V> values = new HashMap<>();
        sources.forEach((name, source) -> values.put(name, reading.apply(source)));
        return values;
    }
}
