package io.millrace.state.tier;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.SessionRows;
import io.millrace.state.tier.Query.Keys;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A session store. A session expires by its end. */
final class SessionTable extends TableRows<SessionRows> implements SessionRows {
    SessionTable(Table table, Reader reader) {
        super(table, reader);
    }

    @Override
    SessionRows seenBy(Reader other) {
        return new SessionTable(table, other);
    }

    @Override
    public @Nullable Row get(byte[] key, long startMs, long endMs) {
        return table.get(key, endMs, table.layout.sessionMinor(startMs), reader);
    }

    @Override
    public void put(byte[] key, long startMs, long endMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        requireOwner();
        table.putTimed(key, endMs, table.layout.sessionMinor(startMs), value, timestampMs, headers);
    }

    @Override
    public RowIterator find(byte[] key, long earliestEndMs, long latestStartMs, boolean forward) {
        return table.scan(Query.run(key, earliestEndMs, Long.MAX_VALUE, latestStartMs, forward), reader);
    }

    @Override
    public RowIterator recall(byte[] key, long earliestEndMs, long latestEndMs, long latestStartMs) {
        return table.scanKept(Query.run(key, earliestEndMs, latestEndMs, latestStartMs, true), reader);
    }

    @Override
    public RowIterator range(
            byte @Nullable [] fromKey,
            byte @Nullable [] toKey,
            long earliestEndMs,
            long latestStartMs,
            boolean forward) {
        Keys keys = Keys.between(fromKey, toKey);
        return table.scan(
                Query.range(spec().shape().persistent(), keys, earliestEndMs, Long.MAX_VALUE, latestStartMs, forward),
                reader);
    }

    @Override
    public RowIterator byEnd(long fromEndMs, long toEndMs) {
        return table.scanKept(Query.byTime(fromEndMs, toEndMs), reader);
    }

    @Override
    void restoreLocked(ConsumerRecord<byte[], byte[]> record) {
        Entry address = restoredAddress(record);
        long minor = table.layout.sessionMinor(address.minor);
        table.restoreLocked(address.key, address.time, minor, record.value(), record.timestamp(), keptHeaders(record));
    }
}
