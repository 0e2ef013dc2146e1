package io.millrace.state.tier;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.WindowRows;
import io.millrace.state.tier.Query.Keys;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A window store, with or without duplicates. */
final class WindowTable extends TableRows<WindowRows> implements WindowRows {
    private final boolean keepsDuplicates;

    WindowTable(Table table, Reader reader) {
        super(table, reader);
        keepsDuplicates = spec().shape().keepsDuplicates();
    }

    @Override
    WindowRows seenBy(Reader other) {
        return new WindowTable(table, other);
    }

    /** Of duplicates, a persistent store finds only the one that was put last of all, and an in-memory store none. */
    @Override
    public @Nullable Row get(byte[] key, long startMs) {
        if (!keepsDuplicates) {
            return table.get(key, startMs, 0, reader);
        }
        synchronized (table.lock) {
            Entry last = table.getLocked(key, startMs, table.progress(reader).sequence, reader);
            return spec().shape().persistent() ? table.handOutLocked(last, reader) : null;
        }
    }

    @Override
    public void put(byte[] key, long startMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        requireOwner();
        int sequence = 0;
        if (keepsDuplicates) {
            sequence = (table.current.sequence + 1) & Integer.MAX_VALUE;
            table.current.sequence = sequence;
        }
        table.putTimed(key, startMs, sequence, value, timestampMs, headers);
    }

    @Override
    public RowIterator fetch(byte[] key, long fromStartMs, long toStartMs, boolean forward) {
        return table.scan(Query.run(key, fromStartMs, toStartMs, Long.MAX_VALUE, forward), reader);
    }

    @Override
    public RowIterator recall(byte[] key, long fromStartMs, long toStartMs) {
        return table.scanKept(Query.run(key, fromStartMs, toStartMs, Long.MAX_VALUE, true), reader);
    }

    @Override
    public void logLatestFirst() {
        table.sealer.putLatestFirst();
    }

    @Override
    public RowIterator range(
            byte @Nullable [] fromKey, byte @Nullable [] toKey, long fromStartMs, long toStartMs, boolean forward) {
        Keys keys = Keys.between(fromKey, toKey);
        return table.scan(
                Query.range(spec().shape().persistent(), keys, fromStartMs, toStartMs, Long.MAX_VALUE, forward),
                reader);
    }

    @Override
    public RowIterator byStart(long fromStartMs, long toStartMs) {
        return table.scanKept(Query.byTime(fromStartMs, toStartMs), reader);
    }

    @Override
    void restoreLocked(ConsumerRecord<byte[], byte[]> record) {
        Entry address = restoredAddress(record);
        long sequence = keepsDuplicates ? address.minor : 0;
        table.current.sequence = Math.max(table.current.sequence, (int) sequence);
        // Among duplicates a null deletes nothing, though its sequence may repeat that of a row after a restart.
        if (record.value() != null || !keepsDuplicates) {
            table.restoreLocked(
                    address.key, address.time, sequence, record.value(), record.timestamp(), keptHeaders(record));
        }
    }
}
