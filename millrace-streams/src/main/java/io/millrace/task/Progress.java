package io.millrace.task;

import io.millrace.time.EventClock;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** The figures that a task commits with its offsets: what its operators have emitted, and their clocks. */
final class Progress {
    /** Leaves room for the entries that the runtime adds. */
    private static final int MAX_BYTES = CommitMetadata.MAX_BYTES - 256;

    /** What a figure gives when it has nothing to say. */
    static final long ABSENT = Long.MIN_VALUE;

    private final Map<String, Long> entries = new TreeMap<>();
    private final Map<String, Long> resumed = new HashMap<>();
    private final Map<Figure, Map<String, LongSupplier>> figures = new EnumMap<>(Figure.class);
    private final Map<String, EventClock> clocks = new HashMap<>();

    /** Takes in what was committed for one input partition. Partitions may differ in age, so the largest value wins. */
    void resume(Map<String, Long> committed) {
        committed.forEach((name, value) -> (Figure.isFigure(name) ? resumed : entries).merge(name, value, Math::max));
    }

    long get(String name) {
        return entries.getOrDefault(name, -1L);
    }

    void set(String name, long value) {
        entries.put(name, value);
    }

    long resumed(Figure figure, String name, long otherwise) {
        return resumed.getOrDefault(figure.entryOf(name), otherwise);
    }

    /** Has every commit ask for this figure. */
    void track(Figure figure, String name, LongSupplier value) {
        figures.computeIfAbsent(figure, first -> new TreeMap<>()).put(figure.entryOf(name), value);
    }

    EventClock clock(String name) {
        return clocks.computeIfAbsent(name, absent -> {
            EventClock clock = new EventClock();
            clock.observe(resumed(Figure.CLOCK, name, EventClock.UNKNOWN));
            clock.recall(resumed(Figure.CLOCK_HIGHEST, name, EventClock.UNKNOWN));
            track(Figure.CLOCK, name, clock::nowMs);
            track(Figure.CLOCK_HIGHEST, name, () -> clock.highestMs() > clock.nowMs() ? clock.highestMs() : ABSENT);
            return clock;
        });
    }

    /** Figures that do not fit are left out. Such clocks start afresh after a restart, as all do in Kafka Streams. */
    Map<String, Long> snapshot() {
        Map<String, Long> snapshot = new TreeMap<>(entries);
        // Keeps room for the values that each partition puts there.
        snapshot.put(CommitMetadata.OWN_OFFSET, -1L);
        snapshot.put(CommitMetadata.PLAUSIBLE_TIME, -1L);
        int roomBytes = MAX_BYTES - CommitMetadata.sizeBytes(snapshot);
        for (Map<String, LongSupplier> kind : figures.values()) {
            for (Map.Entry<String, LongSupplier> figure : kind.entrySet()) {
                long value = figure.getValue().getAsLong();
                int bytes = CommitMetadata.entryBytes(figure.getKey());
                if (value != ABSENT && bytes <= roomBytes) {
                    snapshot.put(figure.getKey(), value);
                    roomBytes -= bytes;
                }
            }
        }
        return snapshot;
    }
}
