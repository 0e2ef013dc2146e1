package io.millrace.time;

import io.millrace.time.TimeNode.Role;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** Turns one look after another into reports. It has no client or clock. */
public final class TimeReporter {
    /** A marker takes about 200 bytes for each source and 16 for each partition of a hop. */
    private static final int MAX_MARKERS = 128;

    private final List<TimeNode> listeners;

    /** The listeners, and all that is upstream of them. */
    private final List<TimeNode> nodes;

    private final Lanes lanes;
    private final ThinningQueue<Marker> markers = new ThinningQueue<>(MAX_MARKERS);
    private final Stalls stalls = new Stalls(LoggerFactory.getLogger(Stalls.class)::warn);
    private Set<NameHash> knownRetimed = Set.of();

    /** For all tasks of an application. */
    public TimeReporter(TimeFlow flow) {
        this(flow.listeners, flow.settings);
    }

    TimeReporter(List<TimeNode> listeners, TimeSettings settings) {
        this.listeners = listeners;
        this.nodes = listeners.stream()
                .flatMap(node -> Stream.concat(Stream.of(node), node.upstream().stream()))
                .distinct()
                .toList();
        this.lanes = new Lanes(nodes, settings);
    }

    /** Gives each watched source its partitions, before the first look and whenever they change. */
    public void layOut(Map<String, List<TopicPartition>> partitions) {
        lanes.layOut(partitions);
        markers.clear();
    }

    public void lostContact() {
        lanes.lostContact();
    }

    /** The time of an earlier look at which a lane may have been silent, or {@link EventClock#UNKNOWN}. */
    long undecidedAtMs() {
        return lanes.undecidedAtMs;
    }

    public TimeReport report(Look look) {
        Set<NameHash> retimed = new HashSet<>();
        Map<TopicPartition, Long> ends = new HashMap<>();
        look.partitions().forEach((name, partition) -> {
            retimed.addAll(partition.times().retimed());
            ends.put(name, partition.end());
        });
        if (!retimed.equals(knownRetimed)) {
            // Those under way have taken the timestamps of the input for those below it.
            markers.clear();
            knownRetimed = retimed;
        }
        markers.add(new Marker(lanes, look, retimed));
        Map<TimeNode, Watermark> watermarks = new HashMap<>();
        int superseded = 0;
        int index = 0;
        for (Marker marker : markers) {
            boolean everywhere = true;
            for (TimeNode listener : listeners) {
                Watermark watermark = marker.at(listener, look);
                everywhere &= watermark != null;
                if (watermark != null) {
                    watermarks.put(listener, watermark);
                }
            }
            superseded = everywhere ? index : superseded;
            index++;
        }
        for (; superseded > 0; superseded--) {
            markers.removeFirst();
        }
        stalls.observe(watermarks, look.atMs());
        return new TimeReport(watermarks, demands(watermarks, look, retimed), ends, rewinds(look));
    }

    private Map<TimeNode, Long> rewinds(Look look) {
        Map<TimeNode, Long> bySource = new HashMap<>();
        nodes.stream()
                .filter(node -> !node.writers.isEmpty())
                .forEach(source -> bySource.put(source, lanes.rewoundAtMs(List.of(source), look)));
        return bySource;
    }

    private Map<TimeNode, Demand.Need> demands(Map<TimeNode, Watermark> watermarks, Look look, Set<NameHash> retimed) {
        Map<TimeNode, Demand.Need> bySink = new HashMap<>();
        Demand demand = new Demand(
                node -> {
                    Watermark watermark = watermarks.getOrDefault(node, Watermark.UNKNOWN);
                    return Demand.Need.of(
                            node, watermark.of(node).timeMs(), Math.max(watermark.idleMs(), sentTo(node, look)));
                },
                null,
                node -> retimed.contains(node.hash));
        nodes.stream().filter(node -> node.role == Role.SINK).forEach(sink -> bySink.put(sink, demand.below(sink)));
        return bySink;
    }

    /** The highest timestamp that may have reached a node or its store. Its own tasks need not have committed it yet. */
    private long sentTo(TimeNode node, Look look) {
        List<TimeNode> sources =
                node.sharers.stream().flatMap(sharer -> sharer.sources.stream()).toList();
        Stream<Long> read =
                lanes.partitionsOf(sources).map(input -> look.of(input).timeMs());
        Stream<Long> written = sources.stream()
                .flatMap(source -> source.writers.stream())
                .flatMap(sink -> lanes.partitionsOf(sink.sources)
                        .map(input -> look.of(input).times().sink(sink.hash).writtenMs()));
        return Stream.concat(read, written).reduce(EventClock.UNKNOWN, Math::max);
    }
}
