package io.millrace.time;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** How far event time has come. It holds for a task once that has processed its hops up to their ends. */
public final class TimeReport {
    static final TimeReport NONE = new TimeReport(Map.of(), Map.of(), Map.of(), Map.of());

    private final Map<TimeNode, Watermark> watermarks;
    private final Map<TimeNode, Demand.Need> needs;
    final Map<TopicPartition, Long> ends;

    /** By source, when offsets upstream of it were last moved back. This holds at once. */
    final Map<TimeNode, Long> rewinds;

    TimeReport(
            Map<TimeNode, Watermark> watermarks,
            Map<TimeNode, Demand.Need> needs,
            Map<TopicPartition, Long> ends,
            Map<TimeNode, Long> rewinds) {
        this.rewinds = rewinds;
        this.watermarks = watermarks;
        this.needs = needs;
        this.ends = ends;
    }

    Watermark at(TimeNode node) {
        return watermarks.getOrDefault(node, Watermark.UNKNOWN);
    }

    /** See {@link Demand}. */
    Demand.Need need(TimeNode sink) {
        return needs.getOrDefault(sink, Demand.Need.NONE);
    }

    /** For keeping, since there may be many partitions. */
    TimeReport withoutEnds() {
        return new TimeReport(watermarks, needs, Map.of(), Map.of());
    }
}
