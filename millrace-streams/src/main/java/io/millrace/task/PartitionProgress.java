package io.millrace.task;

import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Where the reader of one partition stood at one moment.
 *
 * @param offset what it had committed, or -1
 * @param timeMs the highest plausible timestamp before that offset
 * @param figures empty unless the commit is Millrace's
 * @param end the partition's high watermark, read after the commit
 * @param stillMs for how long that had not moved
 */
record PartitionProgress(long offset, long timeMs, Map<String, Long> figures, long end, long stillMs) {
    static PartitionProgress of(@Nullable OffsetAndMetadata commit, long end, long stillMs) {
        CommitMetadata metadata = commit == null ? CommitMetadata.NONE : CommitMetadata.decode(commit.metadata());
        long offset = commit == null ? -1 : commit.offset();
        return commit != null && metadata.isOursAt(offset)
                ? new PartitionProgress(
                        offset, metadata.plausibleTimeMs(offset, Horizon.NONE), metadata.entries(), end, stillMs)
                : new PartitionProgress(offset, EventClock.UNKNOWN, Map.of(), end, stillMs);
    }

    /** Only a commit can show this. A task that is merely silent may have crashed. */
    boolean isConsumed() {
        return offset >= end;
    }

    long figure(String entry) {
        return figures.getOrDefault(entry, Progress.ABSENT);
    }
}
