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
 * Turns an instance's snapshots into rates. It keeps one snapshot a second for about ten seconds, and gets them only
 * while someone asks for the status. Differences are taken task by task, so that a task that leaves is no negative rate.
 */
final class Sampler {
    private static final long SPACING_MS = 900;
    private static final long WINDOW_MS = 10_000;
    /** Long enough to even out the bursts of commits. */
    private static final long RATE_MS = 2_500;
    /** A sample from before a break in the asking is used only until there is a newer one. */
    private static final long STALE_MS = 3 * WINDOW_MS;

    private record Key(String task, Counter.Kind kind, String node, String detail) {
        static Key of(Counter counter) {
            return new Key(counter.task(), counter.kind(), counter.node(), counter.detail());
        }
    }

    private record Sample(long atMs, Map<Key, Long> counts, Map<String, TaskStatus> tasks) {
        static Sample of(Snapshot snapshot) {
            return new Sample(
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
    private final List<Sample> samples = new ArrayList<>();

    synchronized Report report(Snapshot snapshot) {
        Status status = snapshot.status();
        long nowMs = status.atMs();
        samples.removeIf(sample -> sample.atMs() > nowMs);
        while (samples.size() > 1
                && (nowMs - samples.get(1).atMs() >= WINDOW_MS
                        || nowMs - samples.get(0).atMs() > STALE_MS)) {
            samples.remove(0);
        }
        if (samples.isEmpty() || nowMs - samples.get(samples.size() - 1).atMs() >= SPACING_MS) {
            samples.add(Sample.of(snapshot));
        }
        Sample first = samples.get(0);
        Sample near = samples.stream()
                .filter(sample -> nowMs - sample.atMs() >= RATE_MS)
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
        for (Sample sample : samples) {
            TaskStatus before = sample.tasks().get(task.id());
            if (remaining != null && before != null && before.restored() > 0 && before.restored() < task.restored()) {
                double msPerOffset = (double) (nowMs - sample.atMs()) / (task.restored() - before.restored());
                return new Report.Restore(task.id(), task.restored(), remaining, Math.round(remaining * msPerOffset));
            }
        }
        return new Report.Restore(task.id(), task.restored(), remaining, null);
    }

    /** Goes by the oldest sample that knew the task's lag. */
    private Map<String, Double> lagGrowth(Status status) {
        Map<String, Double> growth = new HashMap<>();
        for (Sample sample : samples) {
            for (TaskStatus task : status.tasks()) {
                TaskStatus before = sample.tasks().get(task.id());
                if (before != null
                        && before.role() == Role.RUNNING
                        && task.role() == Role.RUNNING
                        && before.lag() != null
                        && task.lag() != null
                        && status.atMs() - sample.atMs() >= RATE_MS) {
                    growth.putIfAbsent(task.id(), sample.perSecond(task.lag() - before.lag(), status.atMs()));
                }
            }
        }
        return growth;
    }
}
