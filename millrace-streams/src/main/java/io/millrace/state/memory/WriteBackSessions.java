package io.millrace.state.memory;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.SessionRows;
import io.millrace.state.memory.Query.Keys;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A session store. A session expires by its end. */
final class WriteBackSessions extends WriteBackRows<SessionRows> implements SessionRows {
    WriteBackSessions(WriteBackStore store, Reader reader) {
        super(store, reader);
    }

    @Override
    SessionRows seenBy(Reader other) {
        return new WriteBackSessions(store, other);
    }

    @Override
    public @Nullable Row get(byte[] key, long startMs, long endMs) {
        return store.get(key, endMs, store.layout.sessionMinor(startMs), reader);
    }

    @Override
    public void put(byte[] key, long startMs, long endMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        requireOwner();
        store.putTimed(key, endMs, store.layout.sessionMinor(startMs), value, timestampMs, headers, true);
    }

    @Override
    public boolean offer(
            byte[] key, long startMs, long endMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        requireOwner();
        return store.putTimed(key, endMs, store.layout.sessionMinor(startMs), value, timestampMs, headers, false);
    }

    @Override
    public RowIterator find(byte[] key, long earliestEndMs, long latestStartMs, boolean forward) {
        return store.scan(Query.run(key, earliestEndMs, Long.MAX_VALUE, latestStartMs, forward), reader);
    }

    @Override
    public RowIterator recall(byte[] key, long earliestEndMs, long latestEndMs, long latestStartMs) {
        return store.scanKept(Query.run(key, earliestEndMs, latestEndMs, latestStartMs, true), reader);
    }

    @Override
    public RowIterator range(
            byte @Nullable [] fromKey,
            byte @Nullable [] toKey,
            long earliestEndMs,
            long latestStartMs,
            boolean forward) {
        Keys keys = Keys.between(fromKey, toKey);
        return store.scan(
                Query.range(spec().shape().persistent(), keys, earliestEndMs, Long.MAX_VALUE, latestStartMs, forward),
                reader);
    }

    @Override
    public RowIterator byEnd(long fromEndMs, long toEndMs) {
        return store.scanKept(Query.byTime(fromEndMs, toEndMs), reader);
    }

    @Override
    void restoreLocked(ConsumerRecord<byte[], byte[]> record) {
        Entry address = restoredAddress(record);
        long minor = store.layout.sessionMinor(address.minor);
        store.restoreLocked(address.key, address.time, minor, record.value(), record.timestamp(), keptHeaders(record));
    }
}
