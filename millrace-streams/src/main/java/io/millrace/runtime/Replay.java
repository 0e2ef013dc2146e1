package io.millrace.runtime;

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

/** One log partition on its way into a task's stores: how far it has come, and what the application's listener is told. */
final class Replay {
    private static final Logger LOG = LoggerFactory.getLogger(Replay.class);

    final TopicPartition partition;
    private final LogSpan span;
    private final List<String> stores;
    private final @Nullable StateRestoreListener listener;
    private final long spanReadAtMs;
    /** Deletions up to this time are in the stores, or concern rows that are not. */
    private final long caughtUpAtMs;

    private long position;
    private long restored;

    Replay(
            TopicPartition partition,
            LogSpan span,
            long spanReadAtMs,
            OpenStores target,
            @Nullable StateRestoreListener listener) {
        Checkpoint from = target.checkpoints.get(partition);
        this.partition = partition;
        this.span = span;
        this.stores = target.logs.getOrDefault(partition, List.of());
        this.listener = listener;
        this.spanReadAtMs = spanReadAtMs;
        this.caughtUpAtMs = from == null ? spanReadAtMs : from.caughtUpAtMs();
        this.position = from == null ? Math.min(span.start(), span.end()) : from.nextOffset();
        tell((to, store) -> to.onRestoreStart(partition, store, position, span.end()));
        endIfDone();
    }

    long position() {
        return position;
    }

    long remaining() {
        return Math.max(0, span.end() - position);
    }

    boolean isDone() {
        return position >= span.end();
    }

    /** Leaves out what was written after the span was read. */
    List<ConsumerRecord<byte[], byte[]>> within(List<ConsumerRecord<byte[], byte[]>> records) {
        int count = records.size();
        while (count > 0 && records.get(count - 1).offset() >= span.end()) {
            count--;
        }
        return records.subList(0, count);
    }

    /** Reports that these records are in the stores, and all others before the offset. */
    void advance(List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
        position = Math.min(nextOffset, span.end());
        restored += records.size();
        if (!records.isEmpty()) {
            tell((to, store) -> to.onBatchRestored(
                    partition, store, records.get(records.size() - 1).offset(), records.size()));
        }
        endIfDone();
    }

    Checkpoint checkpoint() {
        return new Checkpoint(position, span.topicId(), isDone() ? spanReadAtMs : caughtUpAtMs);
    }

    /** Whether the log may have lost a tombstone for a row that had already been read. */
    boolean outlivedTombstones(long nowMs) {
        return nowMs - caughtUpAtMs > span.tombstoneLifeMs();
    }

    void suspend() {
        if (!isDone()) {
            tell((to, store) -> to.onRestoreSuspended(partition, store, restored));
        }
    }

    private void endIfDone() {
        if (isDone()) {
            if (restored > 0) {
                LOG.info("Restored {} records from {}.", restored, partition);
            }
            tell((to, store) -> to.onRestoreEnd(partition, store, restored));
        }
    }

    private void tell(BiConsumer<StateRestoreListener, String> news) {
        if (listener != null) {
            try {
                stores.forEach(store -> news.accept(listener, store));
            } catch (RuntimeException e) {
                throw new StreamsException("The StateRestoreListener failed on %s.".formatted(partition), e);
            }
        }
    }
}
