package io.millrace.time;

import io.millrace.time.TimeNode.Role;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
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

    private final Map<String, List<TopicPartition>> partitions;
    private final Map<Key, Lane> lanes = new LinkedHashMap<>();

    /** Runs only while the cluster is in reach, since producers may have been cut off too. */
    private long stopwatchMs;

    private long contactFromMs;
    private @Nullable Look last;
    private @Nullable Look mark;

    /**
     * @param partitions by source
     * @param earlier whose lanes go on here, so that a new topic does not start every wait again
     */
    Lanes(
            List<TimeNode> nodes,
            Map<String, List<TopicPartition>> partitions,
            TimeSettings settings,
            @Nullable Lanes earlier) {
        this.partitions = partitions;
        this.stopwatchMs = earlier == null ? 0 : earlier.stopwatchMs;
        this.contactFromMs = stopwatchMs;
        for (TimeNode node : nodes) {
            if (node.role == Role.SOURCE) {
                for (TopicPartition partition : partitionsOf(node)) {
                    Key key = new Key(node, partition);
                    Lane lane = earlier == null ? null : earlier.lanes.get(key);
                    lanes.put(
                            key,
                            lane != null
                                    ? lane
                                    : new Lane(partition.toString(), List.of(partition), settings, stopwatchMs));
                }
            } else if (node.role == Role.SINK && node.anyAbove(TimeNode::isProcessor)) {
                List<TopicPartition> backlog = List.copyOf(upstreamOf(node));
                Map<Integer, TopicPartition> byTask = new HashMap<>();
                node.sources.forEach(
                        source -> partitionsOf(source).forEach(input -> byTask.putIfAbsent(input.partition(), input)));
                byTask.values()
                        .forEach(input -> lanes.put(
                                new Key(node, input), new Lane(input.toString(), backlog, settings, stopwatchMs)));
            }
        }
    }

    List<TopicPartition> partitionsOf(TimeNode source) {
        return partitions.getOrDefault(source.name, List.of());
    }

    /** The partitions from which records can reach a node, over any number of hops. */
    Set<TopicPartition> upstreamOf(TimeNode node) {
        Set<TopicPartition> all = new LinkedHashSet<>();
        node.upstream().stream()
                .filter(each -> each.role == Role.SOURCE)
                .forEach(source -> all.addAll(partitionsOf(source)));
        return all;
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
        lanes.forEach((key, lane) -> {
            Look.Partition partition = look.of(key.partition);
            if (key.node.role == Role.SOURCE) {
                // What its reader believes of the future it has from upstream, where that may have been taken back
                // since.
                lane.observe(
                        key.node.vouchedFor && !key.counts(retimes)
                                ? Math.min(look.atMs(), partition.timeMs())
                                : partition.timeMs(),
                        partition.end(),
                        look.atMs() + Horizon.SKEW_MS,
                        stopwatchMs);
                lane.observeBacklog(partition, look.atMs());
            } else {
                long writtenMs = partition.times().sink(key.node.hash).writtenMs();
                lane.observe(writtenMs, writtenMs, look.atMs() + Horizon.SKEW_MS, stopwatchMs);
            }
            if (key.counts(retimes)) {
                judged.add(lane);
            }
        });
        Look then = mark;
        if (then != null) {
            if (Math.abs(look.atMs() - then.atMs()) < HINDSIGHT_MS
                    || judged.stream().anyMatch(lane -> lane.isUndecided(then, look))) {
                return;
            }
            if (stopwatchMs - contactFromMs >= TimeSettings.PAUSE_MS) {
                lanes.values().forEach(lane -> lane.judge(then, look, stopwatchMs));
            }
        }
        mark = look;
        lanes.values().forEach(lane -> lane.mark(stopwatchMs));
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
