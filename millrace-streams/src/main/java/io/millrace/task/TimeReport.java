package io.millrace.task;

import io.millrace.time.Watermark;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * How far event time had come at each watched source. It holds for a task once that has processed its repartition
 * topics up to the ends, which were read after the commits that the watermarks come from.
 *
 * @param watermarks by source
 * @param earlier the same for a moment some seconds ago, without the writers that have since proved to be silent
 */
public record TimeReport(
        Map<String, Watermark> watermarks, Map<String, Watermark> earlier, Map<TopicPartition, Long> ends) {
    /** The watermark of these sources together. Those of two moments are never mixed, since quiet holds only for its own. */
    Watermark of(Set<String> sources) {
        Watermark now = meet(watermarks, sources);
        Watermark before = earlier.isEmpty() ? now : meet(earlier, sources);
        return before.watermarkMs() > now.watermarkMs() ? before : now;
    }

    boolean saysTheSameAs(TimeReport other) {
        return watermarks.equals(other.watermarks) && earlier.equals(other.earlier);
    }

    private static Watermark meet(Map<String, Watermark> watermarks, Set<String> sources) {
        Watermark all = Watermark.EMPTY;
        for (String source : sources) {
            all = all.meet(Objects.requireNonNull(watermarks.get(source)));
        }
        return all;
    }
}
