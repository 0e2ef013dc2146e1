package io.millrace.task;

import io.millrace.config.MillraceSettings;
import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import java.util.Collection;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.streams.StreamsConfig;

/** How far a task had come in event time at its last commit. */
public final class CommittedTimes {
    private final Progress progress = new Progress();
    private long streamTimeMs = EventClock.UNKNOWN;

    /** @param committed for those of its input partitions that have a commit */
    public CommittedTimes(Collection<OffsetAndMetadata> committed, StreamsConfig config, long nowMs) {
        // A commit of Kafka Streams may hold a stray's time.
        Horizon horizon = new Horizon(new MillraceSettings(config).futureToleranceMs(), /* vouchedFor= */ false);
        horizon.wallClockReached(nowMs);
        for (OffsetAndMetadata offset : committed) {
            CommitMetadata metadata = CommitMetadata.decode(offset.metadata());
            progress.resume(metadata.entries());
            streamTimeMs = Math.max(streamTimeMs, metadata.plausibleTimeMs(offset.offset(), horizon));
        }
    }

    /** The highest plausible timestamp of its input. */
    public long streamTimeMs() {
        return streamTimeMs;
    }

    /** The time by which a store expires its rows. */
    public long ofStore(String store) {
        return progress.resumed(Figure.STORE_CLOCK, store, progress.resumed(Figure.CLOCK, store, streamTimeMs));
    }
}
