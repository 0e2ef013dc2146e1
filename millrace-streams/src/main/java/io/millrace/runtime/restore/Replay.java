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
 * <p>A replay that outlasts {@code delete.retention.ms} may have read a row whose tombstone was gone by the time it got
 * there. The log cleaner removes such a row before its tombstone. So if the log has gaps, it is read once more, and if it
 * still has as many records as were read, none is stale.
 */
public final class Replay {
    private static final Logger LOG = LoggerFactory.getLogger(Replay.class);

    public enum Phase {
        LOADING,
        /** The stores are level with the last commit, and the log goes on. Nothing is read until {@link #treatStrays}. */
        BEFORE_STRAYS,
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
        UNDECIDED,
        APPLIED,
        LEFT,
        RETRACTED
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
    private Strays strays = Strays.APPLIED;

    /** Where strays begin, or -1. */
    private long straysFrom = -1;
    /** Up to where the log is applied. */
    private long end;

    private boolean inheritsGaps;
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
        this.position = from == null ? Math.min(span.start(), span.end()) : from.nextOffset();
        tell((to, store) -> to.onRestoreStart(partition, store, position, span.end()));
        this.first = position;
        this.end = span.end();
        if (position >= span.end()) {
            finish();
        }
    }

    /**
     * The task's owner may have written on while that replay read. A gap that it met may then be due to a record beyond its
     * span, and is only made up for once the log has been applied up to an end that was read later.
     */
    void follows(Replay before) {
        inheritsGaps =
                before.hasGaps() || (before.inheritsGaps && Math.min(before.position, before.end) < before.span.end());
    }

    /** Tells a replay that has read nothing yet where the committed part of its span ends. Returns whether more follows. */
    boolean stopsBeforeStrays(long committedEnd) {
        if (Math.max(committedEnd, first) < span.end()) {
            straysFrom = Math.max(committedEnd, first);
            end = straysFrom;
            strays = Strays.UNDECIDED;
            phase = position == end ? Phase.BEFORE_STRAYS : Phase.LOADING;
        }
        return strays == Strays.UNDECIDED;
    }

    /** Whether the cleaner may have given up a committed row for a stray, which could then not be undone. */
    boolean hasGapBeforeStrays() {
        return position <= straysFrom && (inheritsGaps || hasGaps());
    }

    private boolean hasGaps() {
        return restored < Math.min(position, end) - first;
    }

    void treatStrays(Strays treatment, long nowMs) {
        strays = treatment;
        phase = Phase.LOADING;
        if (treatment == Strays.APPLIED) {
            end = span.end();
        } else {
            conclude(nowMs);
        }
    }

    public long position() {
        return position;
    }

    long remaining() {
        return Math.max(0, end - position);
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
        long limit = phase == Phase.RETRACTING ? span.end() : end;
        int count = records.size();
        while (count > 0 && records.get(count - 1).offset() >= limit) {
            count--;
        }
        return records.subList(0, count);
    }

    /** Reports that these records are in the stores, and all others before the offset. */
    public void advance(List<ConsumerRecord<byte[], byte[]>> records, long nextOffset, long nowMs) {
        position = Math.min(nextOffset, end);
        restored += records.size();
        if (!records.isEmpty()) {
            tell((to, store) -> to.onBatchRestored(
                    partition, store, records.get(records.size() - 1).offset(), records.size()));
        }
        if (position == end && strays == Strays.UNDECIDED) {
            phase = Phase.BEFORE_STRAYS;
        } else if (position == end) {
            conclude(nowMs);
        }
    }

    private void conclude(long nowMs) {
        if (nowMs - caughtUpAtMs <= span.tombstoneLifeMs() || !hasGaps()) {
            finish();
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

    void retracted(long nextOffset) {
        position = nextOffset;
        if (position >= span.end()) {
            phase = Phase.DONE;
        }
    }

    public void recount(Fetched fetched) {
        recounted += within(fetched.records()).size();
        position = Math.min(fetched.next().offset(), end);
        if (position == end && recounted == restored) {
            finish();
        } else if (position == end) {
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
    public LogPosition checkpoint() {
        long next = switch (phase) {
            // Whoever takes over must see the gaps too.
            case LOADING, BEFORE_STRAYS -> hasGapBeforeStrays() ? first : position;
            case RETRACTING, DONE -> end;
            case RECOUNTING, STALE -> end - 1;
        };
        return new LogPosition(next, span.topicId(), caughtUpAtMs);
    }

    void suspend() {
        if (!isDone() && phase != Phase.RETRACTING) {
            tell((to, store) -> to.onRestoreSuspended(partition, store, restored));
        }
    }

    private void finish() {
        phase = strays == Strays.RETRACTED ? Phase.RETRACTING : Phase.DONE;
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
