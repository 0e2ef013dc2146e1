package io.millrace.checkpoint;

import io.millrace.time.EventClock;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * How far a task has processed one partition.
 *
 * @param offset the next to process
 * @param partitionTimeMs the highest timestamp before that offset, or -1
 * @param plausibleTimeMs the same without timestamps from the far future
 */
public record InputPosition(long offset, Optional<Integer> leaderEpoch, long partitionTimeMs, long plausibleTimeMs) {
    /** A position before which no timestamp is known. */
    public static InputPosition at(long offset) {
        return new InputPosition(offset, Optional.empty(), EventClock.UNKNOWN, EventClock.UNKNOWN);
    }

    /** For a consumer to seek to. */
    public OffsetAndMetadata toOffset() {
        return new OffsetAndMetadata(offset, leaderEpoch, "");
    }
}
