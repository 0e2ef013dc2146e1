package io.millrace.console.page;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An instance's throughput and lag over the last ten minutes, kept for a page that is opened after the event. */
final class History {
    static final long STEP_MS = 10_000;
    private static final int MAX_POINTS = 60;

    /**
     * Records a second, and the lag if it is known.
     *
     * @param ageMs not a time, since the clocks of instances and browser may differ
     */
    record Point(
            long ageMs,
            double input,
            double output,
            @Nullable Long lag) {}

    /** The oldest first. */
    record Points(List<Point> points) {}

    private record Kept(
            long atMs,
            double input,
            double output,
            @Nullable Long lag) {}

    private final List<GraphNode> topology;
    private final Deque<Kept> kept = new ArrayDeque<>();

    History(List<GraphNode> topology) {
        this.topology = topology;
    }

    synchronized void add(Report report, long nowMs) {
        Group own = new Group(topology, List.of(Group.Instance.of("", report)));
        if (kept.size() == MAX_POINTS) {
            kept.removeFirst();
        }
        kept.add(new Kept(nowMs, own.input().perSecond(), own.output().perSecond(), own.lag()));
    }

    synchronized Points at(long nowMs) {
        return new Points(kept.stream()
                .map(point -> new Point(nowMs - point.atMs(), point.input(), point.output(), point.lag()))
                .toList());
    }

    /** Adds up the instances, at the times of the one that reaches back furthest. */
    static Points summed(List<Points> instances) {
        List<Point> longest = instances.stream()
                .map(Points::points)
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of());
        List<Point> sums = new ArrayList<>();
        for (Point time : longest) {
            Comparator<Point> distance = Comparator.comparingLong(point -> Math.abs(point.ageMs() - time.ageMs()));
            List<Point> nearest = instances.stream()
                    .flatMap(instance -> instance.points().stream().min(distance).stream())
                    .filter(point -> Math.abs(point.ageMs() - time.ageMs()) <= STEP_MS)
                    .toList();
            sums.add(new Point(
                    time.ageMs(),
                    nearest.stream().mapToDouble(Point::input).sum(),
                    nearest.stream().mapToDouble(Point::output).sum(),
                    nearest.stream()
                            .map(Point::lag)
                            .filter(Objects::nonNull)
                            .reduce(Long::sum)
                            .orElse(null)));
        }
        return new Points(sums);
    }
}
