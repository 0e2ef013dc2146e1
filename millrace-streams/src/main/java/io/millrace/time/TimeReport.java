package io.millrace.time;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * How far event time has come. It holds for a task once that has processed its hops up to their ends.
 *
 * @param needs by sink
 * @param rewinds by source, when offsets upstream of it were last moved back. This holds at once.
 */
public record TimeReport(
        Map<TimeNode, Watermark> watermarks,
        Map<TimeNode, Demand.Need> needs,
        Map<TopicPartition, Long> ends,
        Map<TimeNode, Long> rewinds) {
    static final TimeReport NONE = new TimeReport(Map.of(), Map.of(), Map.of(), Map.of());

    Watermark at(TimeNode node) {
        return watermarks.getOrDefault(node, Watermark.UNKNOWN);
    }

    Demand.Need need(TimeNode sink) {
        return needs.getOrDefault(sink, Demand.Need.NONE);
    }

    long rewoundAtMs(TimeNode source) {
        return rewinds.getOrDefault(source, 0L);
    }

    /** For keeping, since there may be many partitions. */
    TimeReport withoutEnds() {
        return new TimeReport(watermarks, needs, Map.of(), Map.of());
    }
}
