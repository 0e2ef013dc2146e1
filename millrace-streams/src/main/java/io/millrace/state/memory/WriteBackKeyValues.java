package io.millrace.state.memory;

import io.millrace.state.KeyValueRows;
import io.millrace.state.LiveRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreShape;
import io.millrace.state.WriteListener;
import io.millrace.state.memory.Query.Keys;
import io.millrace.state.memory.Query.Order;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A key-value store: every row has the time 0. */
class WriteBackKeyValues extends WriteBackRows<KeyValueRows> implements KeyValueRows {
    private @Nullable WriteListener listener;

    WriteBackKeyValues(WriteBackStore store, Reader reader) {
        super(store, reader);
    }

    @Override
    final KeyValueRows seenBy(Reader other) {
        return new WriteBackKeyValues(store, other);
    }

    @Override
    public @Nullable Row get(byte[] key) {
        return store.get(key, 0, 0, reader);
    }

    @Override
    public <V> @Nullable LiveRows<V> live(LiveRows.Codec<V> codec) {
        LiveValues<V> values = new LiveValues<>(store, codec);
        // A listener reads the row that each write replaces.
        return (key, startMs, timestampMs, update) ->
                listener == null && values.update(key, startMs, timestampMs, update);
    }

    @Override
    public final void onWrite(WriteListener next) {
        listener = next;
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {
        write(key, value, timestampMs, headers, /* mayDeleteNothing= */ value == null);
    }

    @Override
    public final void deleteKnown(byte[] key, long timestampMs, Header[] headers) {
        if (store.spills()) {
            write(key, null, timestampMs, headers, /* mayDeleteNothing= */ false);
        } else {
            put(key, null, timestampMs, headers);
        }
    }

    private void write(
            byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers, boolean mayDeleteNothing) {
        requireOwner();
        announce(key, value, timestampMs);
        store.beforeWrite(key, 0, 0);
        synchronized (store.lock) {
            store.putLocked(key, 0, 0, value, timestampMs, headers, /* emits= */ true, mayDeleteNothing);
        }
        store.afterWrite(false);
    }

    @Override
    public final boolean keepsEveryRow() {
        return spec().shape().maxRows() == StoreShape.UNBOUNDED;
    }

    @Override
    public final RowIterator range(byte @Nullable [] from, byte @Nullable [] to, boolean forward) {
        return scan(Keys.between(from, to), forward);
    }

    @Override
    public final RowIterator withPrefix(byte[] prefix) {
        return scan(Keys.withPrefix(prefix), true);
    }

    @Override
    public final long approximateSize() {
        return store.approximateSize();
    }

    @Override
    void restoreLocked(ConsumerRecord<byte[], byte[]> record) {
        Header[] headers = keptHeaders(record);
        if (!store.spills()
                || !store.spill().restoreInBulk(record.key(), record.value(), record.timestamp(), headers)) {
            store.restoreLocked(record.key(), 0, 0, record.value(), record.timestamp(), headers);
        }
    }

    final void announce(byte[] key, byte @Nullable [] value, long timestampMs) {
        if (listener != null) {
            listener.beforeWrite(key, value == null, timestampMs);
        }
    }

    private RowIterator scan(Keys keys, boolean forward) {
        return store.scan(new Query(Order.KEY, keys, 0, 0, Long.MAX_VALUE, forward), reader);
    }
}
