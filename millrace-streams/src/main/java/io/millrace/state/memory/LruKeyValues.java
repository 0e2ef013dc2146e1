package io.millrace.state.memory;

import io.millrace.state.LiveRows;
import io.millrace.state.Row;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** An in-memory key-value store that deletes the row that its task has read or written least recently. */
final class LruKeyValues extends WriteBackKeyValues {
    private final Set<Entry> eldestFirst = new LinkedHashSet<>();

    LruKeyValues(WriteBackStore store) {
        super(store, Reader.OWNER);
    }

    @Override
    public @Nullable Row get(byte[] key) {
        synchronized (store.lock) {
            Entry entry = store.getLocked(key, 0, 0, reader);
            touch(entry);
            return store.handOutLocked(entry, reader);
        }
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {
        announce(key, value, timestampMs);
        store.beforeWrite(key, 0, 0);
        if (value != null && store.get(key, 0, 0, reader) == null) {
            shrinkTo(spec().shape().maxRows() - 1);
        }
        synchronized (store.lock) {
            touch(store.putLocked(key, 0, 0, value, timestampMs, headers, true));
        }
        shrinkTo(spec().shape().maxRows());
        store.afterWrite(false);
    }

    @Override
    public <V> @Nullable LiveRows<V> live(LiveRows.Codec<V> codec) {
        return null;
    }

    /** Deletes nothing by itself: the log has a tombstone for each eviction, but does not know what was read. */
    @Override
    void restoreLocked(ConsumerRecord<byte[], byte[]> record) {
        touch(store.restoreLocked(record.key(), 0, 0, record.value(), record.timestamp(), keptHeaders(record)));
    }

    private void shrinkTo(int rows) {
        for (Entry eldest = eldestBeyond(rows); eldest != null; eldest = eldestBeyond(rows)) {
            // An eviction is not an update, but the row's last update is still owed downstream.
            if (eldest.pending != null && eldest.pending.isHeld()) {
                store.emitHeld();
            }
            synchronized (store.lock) {
                touch(store.putLocked(eldest.key, 0, 0, null, store.input.timestamp(), Row.NO_HEADERS, false));
            }
        }
    }

    private @Nullable Entry eldestBeyond(int rows) {
        synchronized (store.lock) {
            return eldestFirst.size() > Math.max(0, rows)
                    ? eldestFirst.iterator().next()
                    : null;
        }
    }

    private void touch(@Nullable Entry entry) {
        if (entry != null) {
            eldestFirst.remove(entry);
            if (entry.value != null) {
                eldestFirst.add(entry);
            }
        }
    }
}
