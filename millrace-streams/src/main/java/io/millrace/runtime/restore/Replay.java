package io.millrace.runtime.restore;

import io.millrace.kafka.Fetched;
import io.millrace.state.LogPosition;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One log partition on its way into a task's stores: how far it has come, and what the application's listener is told.
 *
 * <p>State that was last up to date more than {@code delete.retention.ms} ago may hold a row whose tombstone is gone by
 * the time the replay gets there. That leaves a gap in the offsets, so without gaps the state is right. With gaps it is
 * rebuilt, unless the replay began with nothing. The log cleaner removes a row before its tombstone, so the log is then
 * read once more, and if it still has as many records as were read, none is stale.
 */
public final class Replay {
    private static final Logger LOG = LoggerFactory.getLogger(Replay.class);

    public enum Phase {
        LOADING,
        /** The log must be read again from {@link #position}, and given to {@link #recount}. */
        RECOUNTING,
        DONE,
        /** The stores must be rebuilt. */
        STALE
    }

    public final TopicPartition partition;
    private final LogSpan span;
    private final List<String> stores;
    private final @Nullable StateRestoreListener listener;
    private final long first;
    private final boolean fromNothing;
    /** Deletions up to this time are in the stores, or concern rows that are not. */
    private long caughtUpAtMs;
    /** What that time becomes once it is done. */
    private long goalMs;

    private Phase phase = Phase.LOADING;

    private boolean inDoubt;
    private long position;
    private long restored;
    private long recounted;

    Replay(
            TopicPartition partition,
            LogSpan span,
            long spanReadAtMs,
            @Nullable LogPosition from,
            List<String> stores,
            @Nullable StateRestoreListener listener) {
        this.partition = partition;
        this.span = span;
        this.stores = stores;
        this.listener = listener;
        this.goalMs = spanReadAtMs;
        this.fromNothing = from == null || from.nextOffset() == 0;
        this.caughtUpAtMs = from == null || fromNothing ? spanReadAtMs : from.caughtUpAtMs();
        this.position = Math.max(from == null ? 0 : from.nextOffset(), Math.min(span.start(), span.end()));
        tell((to, store) -> to.onRestoreStart(partition, store, position, span.end()));
        this.first = position;

        if (position >= span.end()) {
            finish();
        }
    }

    /** The last offset may be a transaction's marker. It cannot be a lost tombstone, since the cleaner spares a log's end. */
    private boolean hasGaps() {
        return span.end() - first > 1 && restored < position - first;
    }

    public long position() {
        return position;
    }

    public long remaining() {
        return Math.max(0, span.end() - position);
    }

    long restored() {
        return restored;
    }

    public Phase phase() {
        return phase;
    }

    public boolean isDone() {
        return phase == Phase.DONE;
    }

    /** Leaves out what was written after the span was read. */
    public List<ConsumerRecord<byte[], byte[]>> within(List<ConsumerRecord<byte[], byte[]>> records) {

        int count = records.size();
        while (count > 0 && records.get(count - 1).offset() >= span.end()) {
            count--;
        }
        return records.subList(0, count);
    }

    /** Reports that these records are in the stores, and all others before the offset. */
    public void advance(List<ConsumerRecord<byte[], byte[]>> records, long nextOffset, long nowMs) {
        position = Math.min(nextOffset, span.end());
        restored += records.size();
        if (!records.isEmpty()) {
            tell((to, store) -> to.onBatchRestored(
                    partition, store, records.get(records.size() - 1).offset(), records.size()));
        }
        inDoubt |= nowMs - caughtUpAtMs > span.tombstoneLifeMs() && hasGaps();
        if (inDoubt && !fromNothing) {
            giveUp();
        } else if (position == span.end()) {
            conclude(nowMs);
        }
    }

    private void conclude(long nowMs) {
        if (inDoubt) {
            LOG.warn(
                    "Restoring {} took longer than its delete.retention.ms, so it is read again to make sure that no deletion was missed.",
                    partition);
            phase = Phase.RECOUNTING;
            position = first;
            goalMs = nowMs;
        } else {
            finish();
        }
    }

    public void recount(Fetched fetched) {
        recounted += within(fetched.records()).size();
        position = Math.min(fetched.next().offset(), span.end());
        if (position == span.end() && recounted == restored) {
            finish();
        } else if (position == span.end()) {
            giveUp();
        }
    }

    private void giveUp() {
        LOG.warn(
                "The state from {} is rebuilt, because it may have missed deletions. If this recurs, raise the topic's delete.retention.ms.",
                partition);
        phase = Phase.STALE;
    }

    public LogPosition reached() {
        return new LogPosition(
                phase == Phase.RECOUNTING ? span.end() : position,
                span.topicId(),
                inDoubt ? LogPosition.IN_DOUBT : caughtUpAtMs);
    }

    void suspend() {
        if (!isDone()) {
            tell((to, store) -> to.onRestoreSuspended(partition, store, restored));
        }
    }

    private void finish() {
        phase = Phase.DONE;
        inDoubt = false;
        caughtUpAtMs = goalMs;
        tell((to, store) -> to.onRestoreEnd(partition, store, restored));
    }

    private void tell(BiConsumer<StateRestoreListener, String> news) {
        if (listener != null) {
            try {
                stores.forEach(store -> news.accept(listener, store));
            } catch (RuntimeException e) {
                throw listener instanceof StandbyListenerAdapter
                        ? e
                        : new StreamsException("The StateRestoreListener failed on %s.".formatted(partition), e);
            }
        }
    }
}
