package io.millrace.time;

import io.millrace.time.TimeNode.Role;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The watermarks of one look, on their way through the hops. They <i>arrive</i> at a source once all that they cover is
 * in its topics, and <i>pass</i> it once its readers have committed that. So they travel like a record in every
 * partition, and the topics hold nothing but the application's own bytes.
 */
final class Marker {
    private static final class Arrival {
        final Watermark watermark;
        final List<TopicPartition> partitions;
        final long[] ends;

        Arrival(Watermark watermark, List<TopicPartition> partitions, Look look) {
            this.watermark = watermark;
            this.partitions = partitions;
            this.ends = partitions.stream()
                    .mapToLong(partition -> look.of(partition).end())
                    .toArray();
        }

        boolean hasPassed(Look look) {
            for (int i = 0; i < ends.length; i++) {
                if (look.of(partitions.get(i)).offset() < ends[i]) {
                    return false;
                }
            }
            return true;
        }
    }

    private final Lanes lanes;
    private final Map<TimeNode, Watermark> watermarks;
    private final Set<NameHash> retimed;
    private final Map<TimeNode, Arrival> arrivals = new HashMap<>();

    /** The last look at which it had not arrived, since many paths may lead to one source. */
    private final Map<TimeNode, Long> missedAtMs = new HashMap<>();

    /** @param retimed the sources and processors that change timestamps */
    Marker(Lanes lanes, Look look, Set<NameHash> retimed) {
        this.lanes = lanes;
        this.retimed = retimed;
        Map<TimeNode, Boolean> judged = new HashMap<>();
        Predicate<TimeNode> ownTime =
                node -> judged.computeIfAbsent(node, first -> retimes(node) || lanes.hasUnreportedWrites(node, look));
        lanes.observe(look, ownTime);
        this.watermarks = lanes.watermarks(look, ownTime);
    }

    private boolean retimes(TimeNode node) {
        return node.role == Role.SOURCE
                ? retimed.contains(node.hash)
                : node.anyAbove(above -> above.isProcessor() && retimed.contains(above.hash));
    }

    /** Takes it as far towards a node as this look allows. Returns null until it has arrived at all the node's sources. */
    @Nullable
    Watermark at(TimeNode node, Look look) {
        Set<TimeNode> unchanged = retimed.isEmpty() || node.role == Role.SOURCE
                ? node.sources
                : node.aboveUpTo(above -> retimed.contains(above.hash));
        Watermark all = Watermark.EMPTY;
        boolean arrived = true;
        for (TimeNode source : node.sources) {
            Arrival arrival = arrive(source, look);
            arrived &= arrival != null;
            if (arrival != null) {
                all = all.meet(
                        unchanged.contains(source)
                                ? arrival.watermark
                                : arrival.watermark.holding(
                                        arrival.watermark.held().retimed()));
            }
        }
        return arrived ? all : null;
    }

    private @Nullable Arrival arrive(TimeNode source, Look look) {
        Arrival arrival = arrivals.get(source);
        if (arrival != null) {
            return arrival;
        }
        if (missedAtMs.getOrDefault(source, -1L) == look.atMs()) {
            return null;
        }
        Watermark all = watermarks.getOrDefault(source, Watermark.EMPTY);
        List<TimeNode> writers = retimes(source) ? List.of() : source.writers;
        boolean arrived = true;
        for (TimeNode sink : writers) {
            Watermark written = writtenBy(sink, look);
            arrived &= written != null;
            all = written == null ? all : all.meet(written);
        }
        if (!arrived) {
            missedAtMs.put(source, look.atMs());
            return null;
        }
        arrival = new Arrival(
                all,
                lanes.partitionsOf(source).stream()
                        .filter(partition -> !writers.isEmpty() && source.hops.contains(partition.topic()))
                        .toList(),
                look);
        arrivals.put(source, arrival);
        return arrival;
    }

    private @Nullable Watermark writtenBy(TimeNode sink, Look look) {
        Watermark inbound = at(sink, look);
        if (inbound == null
                || !sink.sources.stream()
                        .map(arrivals::get)
                        .allMatch(arrival -> arrival != null && arrival.hasPassed(look))) {
            return null;
        }
        Held own = lanes.partitionsOf(sink.sources)
                .map(input -> look.of(input).times().sink(sink.hash).held())
                .reduce(Held.NONE, Held::and);
        Held held = own.and(inbound.held());
        Watermark written = watermarks.get(sink);
        if (written == null) {
            return inbound.holding(held);
        }
        written = written.fedBy(inbound);
        if (retimes(sink)) {
            boolean mixes = sink.isBehindHop() || sink.sources.size() > 1;
            Held ahead = inbound.held().ahead(written.furthestMs() - inbound.furthestMs());
            written = mixes ? written.behindBy(inbound) : written;
            // A result that a flush lets out follows the record from the future, and disproves it at the sink.
            return (inbound.furthestMs() > inbound.presentMs() ? written.meet(inbound.reached()) : written)
                    .holding(own.and(ahead));
        }
        // Only a commit with a processor's first record tells whether that keeps the timestamps of its input.
        return (written.furthestMs() == EventClock.UNKNOWN ? inbound.unsent().meet(written) : inbound).holding(held);
    }
}
