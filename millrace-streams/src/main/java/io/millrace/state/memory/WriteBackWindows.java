package io.millrace.state.memory;

import io.millrace.state.LiveRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.WindowRows;
import io.millrace.state.memory.Query.Keys;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A window store, with or without duplicates. */
final class WriteBackWindows extends WriteBackRows<WindowRows> implements WindowRows {
    private final boolean keepsDuplicates;

    WriteBackWindows(WriteBackStore store, Reader reader) {
        super(store, reader);
        keepsDuplicates = spec().shape().keepsDuplicates();
    }

    @Override
    WindowRows seenBy(Reader other) {
        return new WriteBackWindows(store, other);
    }

    /** Of duplicates, a persistent store finds only the one that was put last of all, and an in-memory store none. */
    @Override
    public @Nullable Row get(byte[] key, long startMs) {
        if (!keepsDuplicates) {
            return store.get(key, startMs, 0, reader);
        }
        synchronized (store.lock) {
            Entry last = store.getLocked(key, startMs, store.progress.of(reader).sequence, reader);
            return spec().shape().persistent() ? store.handOutLocked(last, reader) : null;
        }
    }

    @Override
    public void put(byte[] key, long startMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        write(key, startMs, value, timestampMs, headers, true);
    }

    @Override
    public boolean offer(byte[] key, long startMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        return write(key, startMs, value, timestampMs, headers, false);
    }

    @Override
    public <V> @Nullable LiveRows<V> live(LiveRows.Codec<V> codec) {
        return keepsDuplicates ? null : new LiveValues<>(store, codec);
    }

    private boolean write(
            byte[] key, long startMs, byte @Nullable [] value, long timestampMs, Header[] headers, boolean announces) {
        requireOwner();
        int sequence = 0;
        if (keepsDuplicates) {
            sequence = (store.progress.current.sequence + 1) & Integer.MAX_VALUE;
            store.progress.current.sequence = sequence;
        }
        return store.putTimed(key, startMs, sequence, value, timestampMs, headers, announces);
    }

    @Override
    public RowIterator fetch(byte[] key, long fromStartMs, long toStartMs, boolean forward) {
        return store.scan(Query.run(key, fromStartMs, toStartMs, Long.MAX_VALUE, forward), reader);
    }

    @Override
    public RowIterator recall(byte[] key, long fromStartMs, long toStartMs) {
        return store.scanKept(Query.run(key, fromStartMs, toStartMs, Long.MAX_VALUE, true), reader);
    }

    @Override
    public RowIterator range(
            byte @Nullable [] fromKey, byte @Nullable [] toKey, long fromStartMs, long toStartMs, boolean forward) {
        Keys keys = Keys.between(fromKey, toKey);
        return store.scan(
                Query.range(spec().shape().persistent(), keys, fromStartMs, toStartMs, Long.MAX_VALUE, forward),
                reader);
    }

    @Override
    public RowIterator byStart(long fromStartMs, long toStartMs) {
        return store.scanKept(Query.byTime(fromStartMs, toStartMs), reader);
    }

    @Override
    void restoreLocked(ConsumerRecord<byte[], byte[]> record) {
        Entry address = restoredAddress(record);
        long sequence = keepsDuplicates ? address.minor : 0;
        store.progress.current.sequence = Math.max(store.progress.current.sequence, (int) sequence);
        // Among duplicates a null deletes nothing, though its sequence may repeat that of a row after a restart.
        if (record.value() != null || !keepsDuplicates) {
            store.restoreLocked(
                    address.key, address.time, sequence, record.value(), record.timestamp(), keptHeaders(record));
        }
    }
}
