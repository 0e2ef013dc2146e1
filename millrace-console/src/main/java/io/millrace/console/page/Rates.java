package io.millrace.console.page;

import io.millrace.spi.Counter;
import io.millrace.spi.Snapshot;
import io.millrace.spi.Status;
import io.millrace.spi.TaskStatus;
import io.millrace.spi.TaskStatus.Role;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Turns an instance's snapshots into rates. It keeps at most one a second, back to the first that is ten seconds old.
 * Differences are taken task by task, so that a task that leaves is no negative rate.
 */
final class Rates {
    private static final long SPACING_MS = 900;
    private static final long WINDOW_MS = 10_000;
    /** Long enough to even out the bursts of commits. */
    private static final long RATE_MS = 2_500;

    private record Key(String task, Counter.Kind kind, String node, String detail) {
        static Key of(Counter counter) {
            return new Key(counter.task(), counter.kind(), counter.node(), counter.detail());
        }
    }

    private record Reading(long atMs, Map<Key, Long> counts, Map<String, TaskStatus> tasks) {
        static Reading of(Snapshot snapshot) {
            return new Reading(
                    snapshot.status().atMs(),
                    snapshot.counters().stream().collect(Collectors.toMap(Key::of, Counter::records, Math::max)),
                    snapshot.status().tasks().stream()
                            .collect(Collectors.toMap(TaskStatus::id, Function.identity(), (first, next) -> next)));
        }

        /** A count that has fallen has started again. */
        long growthTo(Counter counter) {
            long before = counts.getOrDefault(Key.of(counter), 0L);
            return counter.records() < before ? counter.records() : counter.records() - before;
        }

        double perSecond(long growth, long nowMs) {
            return nowMs > atMs ? growth * 1000.0 / (nowMs - atMs) : 0;
        }
    }

    /** Oldest first. */
    private final List<Reading> readings = new ArrayList<>();

    synchronized Report report(Snapshot snapshot) {
        Status status = snapshot.status();
        long nowMs = status.atMs();
        readings.removeIf(reading -> reading.atMs() > nowMs);
        while (readings.size() > 1 && nowMs - readings.get(1).atMs() >= WINDOW_MS) {
            readings.remove(0);
        }
        if (readings.isEmpty() || nowMs - readings.get(readings.size() - 1).atMs() >= SPACING_MS) {
            readings.add(Reading.of(snapshot));
        }
        Reading first = readings.get(0);
        Reading near = readings.stream()
                .filter(reading -> nowMs - reading.atMs() >= RATE_MS)
                .reduce(first, (older, newer) -> newer);
        Function<Counter, Amount> amount = counter ->
                new Amount(counter.records(), first.growthTo(counter), near.perSecond(near.growthTo(counter), nowMs));
        List<Flow> flows = Flow.summed(snapshot.counters().stream()
                .map(counter -> new Flow(counter.kind(), counter.node(), counter.detail(), amount.apply(counter))));
        List<Report.Read> reads = snapshot.counters().stream()
                .filter(counter -> counter.kind() == Counter.Kind.READ)
                .map(counter -> new Report.Read(counter.task(), counter.detail(), amount.apply(counter)))
                .toList();
        List<Report.Restore> restores = status.tasks().stream()
                .filter(task -> task.role() == Role.RESTORING)
                .map(task -> restore(task, nowMs))
                .toList();
        return new Report(
                status,
                nowMs - first.atMs(),
                flows,
                restores,
                reads,
                lagGrowth(status),
                Report.UNINSPECTED,
                Profile.NONE);
    }

    private Report.Restore restore(TaskStatus task, long nowMs) {
        Long remaining = task.lag();
        for (Reading reading : readings) {
            TaskStatus before = reading.tasks().get(task.id());
            if (remaining != null && before != null && before.restored() > 0 && before.restored() < task.restored()) {
                double msPerOffset = (double) (nowMs - reading.atMs()) / (task.restored() - before.restored());
                return new Report.Restore(task.id(), task.restored(), remaining, Math.round(remaining * msPerOffset));
            }
        }
        return new Report.Restore(task.id(), task.restored(), remaining, null);
    }

    /** Goes by the oldest reading that knew the task's lag. One that has grown and now falls, as after a burst, has no trend yet. */
    private Map<String, Double> lagGrowth(Status status) {
        Map<String, Double> growth = new HashMap<>();
        Map<String, Double> latest = new HashMap<>();
        for (Reading reading : readings) {
            for (TaskStatus task : status.tasks()) {
                TaskStatus before = reading.tasks().get(task.id());
                if (before != null
                        && before.role() == Role.RUNNING
                        && task.role() == Role.RUNNING
                        && before.lag() != null
                        && task.lag() != null
                        && status.atMs() - reading.atMs() >= RATE_MS) {
                    double perSecond = reading.perSecond(task.lag() - before.lag(), status.atMs());
                    growth.putIfAbsent(task.id(), perSecond);
                    latest.put(task.id(), perSecond);
                }
            }
        }
        growth.entrySet().removeIf(task -> task.getValue() >= 0 && latest.getOrDefault(task.getKey(), 0.0) < 0);
        return growth;
    }
}
