package io.millrace.runtime.restore;

import io.millrace.checkpoint.ResumePoint;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * What Kafka holds for one task that is about to start, or for a standby.
 *
 * @param groupOffsets for the inputs that have one
 * @param resets where to start in the inputs for which neither the group nor a checkpoint says; empty for a standby
 * @param spans the part of each log that its stores must reflect
 * @param topicIds as in {@link TaskCheckpoint}
 * @param followsAbort whether a changelog goes on beyond the last commit, as after an aborted transaction
 * @param extended whether a log has grown since the survey
 * @param askedAtMs when the ends of the spans were asked for
 * @param surveyedAtMs when the rest was
 */
public record RestorePlan(
        ResumePoint resume,
        Map<TopicPartition, Long> groupOffsets,
        Map<TopicPartition, Long> resets,
        Map<TopicPartition, LogSpan> spans,
        long topicIds,
        boolean followsAbort,
        boolean extended,
        long askedAtMs,
        long surveyedAtMs) {
    RestorePlan withResets(Map<TopicPartition, Long> offsets) {
        return new RestorePlan(
                resume, groupOffsets, offsets, spans, topicIds, followsAbort, extended, askedAtMs, surveyedAtMs);
    }

    /** The same plan with later ends for some of its logs. */
    RestorePlan extendedTo(Map<TopicPartition, Long> ends, long nowMs) {
        Map<TopicPartition, LogSpan> later = new HashMap<>(spans);
        later.replaceAll((log, span) -> span.endingAt(ends.getOrDefault(log, span.end())));
        return new RestorePlan(
                resume,
                groupOffsets,
                resets,
                later,
                topicIds,
                followsAbort,
                extended || !later.equals(spans),
                nowMs,
                surveyedAtMs);
    }
}
