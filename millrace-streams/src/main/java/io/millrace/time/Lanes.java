package io.millrace.time;

import io.millrace.time.TaskTimes.Rewinds;
import io.millrace.time.TimeNode.Role;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Follows the lanes of some sources and sinks from look to look. All are judged at the same marks. */
final class Lanes {
    /** A burst reaches its partitions at slightly different times. Those that it has yet to reach are not silent. */
    private static final long HINDSIGHT_MS = 250;

    /** @param node the source that reads the partition, or a sink of the task that does */
    private record Key(TimeNode node, TopicPartition partition) {
        /** The partitions of a hop mix the lanes upstream, and a sink passes those on, unless timestamps change there. */
        boolean counts(Predicate<TimeNode> retimes) {
            return (node.role == Role.SOURCE && !node.hops.contains(partition.topic())) || retimes.test(node);
        }
    }

    private final List<TimeNode> nodes;
    private final TimeSettings settings;
    private final Map<Key, Lane> lanes = new LinkedHashMap<>();
    private Map<String, List<TopicPartition>> partitions = Map.of();

    /** Runs only while the cluster is in reach, since producers may have been cut off too. */
    private long stopwatchMs;

    private long contactFromMs;
    private @Nullable Look last;
    private @Nullable Look mark;

    /** The time of the mark while it is not known whether a lane was silent then. */
    long undecidedAtMs = EventClock.UNKNOWN;

    Lanes(List<TimeNode> nodes, TimeSettings settings) {
        this.nodes = nodes;
        this.settings = settings;
    }

    /** The lanes of known partitions go on, so that a new topic does not start every wait again. */
    void layOut(Map<String, List<TopicPartition>> bySource) {
        Map<Key, Lane> earlier = Map.copyOf(lanes);
        partitions = bySource;
        lanes.clear();
        lostContact();
        undecidedAtMs = EventClock.UNKNOWN;
        for (TimeNode node : nodes) {
            if (node.role == Role.SOURCE) {
                for (TopicPartition partition : partitionsOf(node)) {
                    Key key = new Key(node, partition);
                    Lane fresh = new Lane(partition.toString(), List.of(partition), settings, stopwatchMs);
                    lanes.put(key, earlier.getOrDefault(key, fresh));
                }
            } else if (node.role == Role.SINK && node.anyAbove(TimeNode::isProcessor)) {
                List<TopicPartition> backlog = partitionsOf(node.upstream()).toList();
                Map<Integer, TopicPartition> byTask = new HashMap<>();
                partitionsOf(node.sources).forEach(input -> byTask.putIfAbsent(input.partition(), input));
                byTask.values()
                        .forEach(input -> lanes.put(
                                new Key(node, input), new Lane(input.toString(), backlog, settings, stopwatchMs)));
            }
        }
    }

    List<TopicPartition> partitionsOf(TimeNode source) {
        return partitions.getOrDefault(source.name, List.of());
    }

    Stream<TopicPartition> partitionsOf(Collection<TimeNode> sources) {
        return sources.stream().flatMap(source -> partitionsOf(source).stream());
    }

    /** Whether a sink's topic has records, although none of its tasks has committed that it has written any. */
    boolean hasUnreportedWrites(TimeNode sink, Look look) {
        return partitionsOf(sink.readers).anyMatch(hop -> look.of(hop).end() > 0)
                && partitionsOf(sink.sources)
                        .allMatch(
                                input -> look.of(input).times().sink(sink.hash).writtenMs() < 0);
    }

    /** When offsets were last moved back upstream of the hops that feed these nodes, or 0. */
    long rewoundAtMs(Collection<TimeNode> fed, Look look) {
        return fed.stream()
                .flatMap(node -> node.sources.stream())
                .flatMap(source -> partitionsOf(source.upstream()))
                .mapToLong(input -> look.of(input).times().rewinds().reportedMs())
                .reduce(0, Math::max);
    }

    /** The rewind that a sink's tasks must have followed. Until then, what they have committed is from the run before. */
    private long replayAbove(TimeNode sink, Look look) {
        if (partitionsOf(sink.sources)
                .anyMatch(input -> look.of(input).times().rewinds().pending())) {
            return Rewinds.UNDECIDED;
        }
        return rewoundAtMs(
                sink.aboveUpTo(node -> false).stream()
                        .filter(TimeNode::isProcessor)
                        .toList(),
                look);
    }

    void lostContact() {
        last = null;
        mark = null;
        contactFromMs = stopwatchMs;
    }

    /** @param retimes whether timestamps change at a source, or on the way to a sink */
    void observe(Look look, Predicate<TimeNode> retimes) {
        stopwatchMs += last == null ? 0 : Math.max(0, look.atMs() - last.atMs());
        last = look;
        List<Lane> judged = new ArrayList<>();
        Map<TimeNode, Long> replays = new HashMap<>();
        lanes.forEach((key, lane) -> {
            Look.Partition partition = look.of(key.partition);
            if (key.node.role == Role.SOURCE) {
                // Its reader has what it believes of the future from upstream, which may since have taken that back.
                lane.observe(
                        key.node.vouchedFor && !key.counts(retimes)
                                ? Math.min(look.atMs(), partition.timeMs())
                                : partition.timeMs(),
                        partition.end(),
                        look.atMs() + Horizon.SKEW_MS,
                        stopwatchMs);
                lane.observeBacklog(partition, look.atMs());
            } else {
                long writtenMs = partition.times().rewinds().upstreamMs()
                                < replays.computeIfAbsent(key.node, sink -> replayAbove(sink, look))
                        ? EventClock.UNKNOWN
                        : partition.times().sink(key.node.hash).writtenMs();
                lane.observe(writtenMs, writtenMs, look.atMs() + Horizon.SKEW_MS, stopwatchMs);
            }
            if (key.counts(retimes)) {
                judged.add(lane);
            }
        });
        if (mark == null || judge(judged, mark, look)) {
            mark = look;
            lanes.values().forEach(lane -> lane.mark(stopwatchMs));
        }
        Look then = Objects.requireNonNull(mark);
        undecidedAtMs = isUndecided(judged, then, look) ? then.atMs() : EventClock.UNKNOWN;
    }

    /** Returns false if it is too soon to say which lanes were silent at the mark. */
    private boolean judge(List<Lane> judged, Look then, Look look) {
        if (Math.abs(look.atMs() - then.atMs()) < HINDSIGHT_MS || isUndecided(judged, then, look)) {
            return false;
        }
        if (stopwatchMs - contactFromMs >= TimeSettings.PAUSE_MS) {
            lanes.values().forEach(lane -> lane.judge(then, look, stopwatchMs));
        }
        return true;
    }

    private static boolean isUndecided(List<Lane> judged, Look mark, Look look) {
        return judged.stream().anyMatch(lane -> lane.isUndecided(mark, look));
    }

    /** By source and sink. */
    Map<TimeNode, Watermark> watermarks(Look look, Predicate<TimeNode> retimes) {
        Map<TimeNode, Watermark> watermarks = new HashMap<>();
        lanes.forEach((key, lane) -> {
            Watermark watermark = lane.watermark(look, stopwatchMs, stopwatchMs - contactFromMs);
            watermarks.merge(key.node, key.counts(retimes) ? watermark : watermark.reached(), Watermark::meet);
        });
        return watermarks;
    }
}
