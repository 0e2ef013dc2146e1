package io.millrace.runtime;

import io.millrace.kafka.Fetched;
import io.millrace.state.Checkpoint;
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
 * <p>A replay that outlasts {@code delete.retention.ms} may have read a row whose tombstone was gone by the time it got
 * there. The log cleaner removes such a row before its tombstone. So if the log has gaps, it is read once more, and if it
 * still has as many records as were read, none is stale.
 */
final class Replay {
    private static final Logger LOG = LoggerFactory.getLogger(Replay.class);

    enum Phase {
        LOADING,
        /** The log must be read again from {@link #position}, and given to {@link #recount}. */
        RECOUNTING,
        /** The stores are level with the last commit. What follows it, from {@link #position}, is to be undone. */
        RETRACTING,
        DONE,
        /** The stores must be rebuilt. */
        STALE
    }

    /** What becomes of the records that no commit covers. */
    enum Strays {
        APPLIED,
        /** Left unread, unless the log has gaps: compaction may have kept a stray in place of a committed row. */
        LEFT,
        /**
         * Retracted, but if the log has gaps only the deletions. A deleted row may have moved to another store of the task,
         * from whose log it is retracted. Only a replay from nothing may do that: an older copy could keep a row whose last
         * committed value the cleaner has given up for the deletion.
         */
        RETRACTED,
        /** Retracted, since they are too new for compaction. */
        FRESH
    }

    final TopicPartition partition;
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
    private Strays strays = Strays.APPLIED;
    private boolean keepsStrayPuts;
    private long committedEnd;
    private long position;
    private long restored;
    private long recounted;

    Replay(
            TopicPartition partition,
            LogSpan span,
            long spanReadAtMs,
            @Nullable Checkpoint from,
            List<String> stores,
            @Nullable StateRestoreListener listener) {
        this.partition = partition;
        this.span = span;
        this.stores = stores;
        this.listener = listener;
        this.goalMs = spanReadAtMs;
        this.fromNothing = from == null || from.nextOffset() == 0;
        this.caughtUpAtMs = from == null || fromNothing ? spanReadAtMs : from.caughtUpAtMs();
        this.position = from == null ? Math.min(span.start(), span.end()) : from.nextOffset();
        tell((to, store) -> to.onRestoreStart(partition, store, position, span.end()));
        this.first = position;
        this.committedEnd = span.end();
        if (position >= span.end()) {
            end();
        }
    }

    /** Tells a replay that has read nothing yet where the committed part of its span ends. */
    void commitsEndAt(long offset, Strays treatment) {
        if (Math.max(offset, first) < span.end()) {
            committedEnd = Math.max(offset, first);
            strays = treatment;
            if (position == committedEnd) {
                end();
            }
        }
    }

    long position() {
        return position;
    }

    long remaining() {
        return Math.max(0, committedEnd - position);
    }

    long restored() {
        return restored;
    }

    Phase phase() {
        return phase;
    }

    boolean isDone() {
        return phase == Phase.DONE;
    }

    /** Leaves out what was written after the span was read. */
    List<ConsumerRecord<byte[], byte[]>> within(List<ConsumerRecord<byte[], byte[]>> records) {
        long end = phase == Phase.RETRACTING ? span.end() : committedEnd;
        int count = records.size();
        while (count > 0 && records.get(count - 1).offset() >= end) {
            count--;
        }
        return records.subList(0, count);
    }

    /** Reports that these records are in the stores, and all others before the offset. */
    void advance(List<ConsumerRecord<byte[], byte[]>> records, long nextOffset, long nowMs) {
        position = Math.min(nextOffset, committedEnd);
        restored += records.size();
        if (!records.isEmpty()) {
            tell((to, store) -> to.onBatchRestored(
                    partition, store, records.get(records.size() - 1).offset(), records.size()));
        }
        if (position == committedEnd && straysMayCount()) {
            if (strays == Strays.RETRACTED && !fromNothing) {
                LOG.info(
                        "The state from {} is rebuilt, because the log was compacted after an unfinished commit.",
                        partition);
                phase = Phase.STALE;
                return;
            }
            keepsStrayPuts = strays == Strays.RETRACTED;
            committedEnd = keepsStrayPuts ? committedEnd : span.end();
        }
        if (position < committedEnd) {
            return;
        }
        if (nowMs - caughtUpAtMs <= span.tombstoneLifeMs() || restored == committedEnd - first) {
            end();
        } else if (fromNothing) {
            LOG.warn(
                    "Restoring {} took longer than its delete.retention.ms, so it is read again to make sure that no deletion was missed.",
                    partition);
            phase = Phase.RECOUNTING;
            position = first;
            goalMs = nowMs;
        } else {
            giveUp();
        }
    }

    private boolean straysMayCount() {
        return (strays == Strays.LEFT || strays == Strays.RETRACTED) && restored < position - first;
    }

    /** Those of these strays that must reach the stores, since the cleaner may have kept them for committed rows. */
    List<ConsumerRecord<byte[], byte[]>> keptOf(List<ConsumerRecord<byte[], byte[]>> records) {
        return records.stream()
                .filter(record -> keepsStrayPuts && record.value() != null)
                .toList();
    }

    void retracted(long nextOffset) {
        position = nextOffset;
        if (position >= span.end()) {
            phase = Phase.DONE;
        }
    }

    void recount(Fetched fetched) {
        recounted += within(fetched.records()).size();
        position = Math.min(fetched.next().offset(), committedEnd);
        if (position == committedEnd && recounted == restored) {
            end();
        } else if (position == committedEnd) {
            giveUp();
        }
    }

    private void giveUp() {
        LOG.warn(
                "The state from {} is rebuilt, because it may have missed deletions. If this recurs, raise the topic's delete.retention.ms.",
                partition);
        phase = Phase.STALE;
    }

    /** State in doubt stays short of the end, so that whoever finds it rebuilds it. */
    Checkpoint checkpoint() {
        long next = switch (phase) {
            // Whoever takes over must see the gaps too.
            case LOADING -> straysMayCount() ? first : position;
            case RETRACTING -> keepsStrayPuts ? first : committedEnd;
            case DONE -> committedEnd;
            case RECOUNTING, STALE -> committedEnd - 1;
        };
        return new Checkpoint(next, span.topicId(), caughtUpAtMs);
    }

    void suspend() {
        if (!isDone() && phase != Phase.RETRACTING) {
            tell((to, store) -> to.onRestoreSuspended(partition, store, restored));
        }
    }

    private void end() {
        phase = committedEnd < span.end() && strays != Strays.LEFT ? Phase.RETRACTING : Phase.DONE;
        caughtUpAtMs = goalMs;
        tell((to, store) -> to.onRestoreEnd(partition, store, restored));
    }

    private void tell(BiConsumer<StateRestoreListener, String> news) {
        if (listener != null) {
            try {
                stores.forEach(store -> news.accept(listener, store));
            } catch (RuntimeException e) {
                throw listener instanceof StandbyNews
                        ? e
                        : new StreamsException("The StateRestoreListener failed on %s.".formatted(partition), e);
            }
        }
    }
}
