package io.millrace.state.typed;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.WriteListener;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** The rows of an application's own key-value store. */
final class CustomKeyValues extends CustomRows<KeyValueRows> implements KeyValueRows {
    private final KeyValueStore<Bytes, byte[]> store;
    private final ReadOnlyKeyValueStore<Bytes, byte[]> reader;

    private @Nullable WriteListener listener;

    private CustomKeyValues(
            StoreAdapter adapter,
            KeyValueStore<Bytes, byte[]> store,
            ReadOnlyKeyValueStore<Bytes, byte[]> reader,
            IsolationLevel isolation) {
        super(adapter, isolation);
        this.store = store;
        this.reader = reader;
    }

    static KeyValueRows over(StoreAdapter adapter, KeyValueStore<Bytes, byte[]> store) {
        return new CustomKeyValues(adapter, store, store, IsolationLevel.READ_UNCOMMITTED);
    }

    @Override
    public KeyValueRows shared(IsolationLevel level) {
        return new CustomKeyValues(adapter, store, adapter.isolated(store.readOnly(level), level), level);
    }

    @Override
    public @Nullable Row get(byte[] key) {
        return row(key, 0, 0, reader.get(Bytes.wrap(key)));
    }

    @Override
    public void onWrite(WriteListener next) {
        listener = next;
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {
        if (listener != null) {
            listener.beforeWrite(key, value == null, timestampMs);
        }
        adapter.write(new DetachedRow(key, 0, 0, value, timestampMs, headers), () -> get(key), packed -> {
            if (packed == null) {
                store.delete(Bytes.wrap(key));
            } else {
                store.put(Bytes.wrap(key), packed);
            }
        });
    }

    @Override
    public RowIterator range(byte @Nullable [] from, byte @Nullable [] to, boolean forward) {
        if (from == null && to == null) {
            return rows(forward ? reader.all() : reader.reverseAll());
        }
        return rows(
                forward
                        ? reader.range(Bytes.wrap(from), Bytes.wrap(to))
                        : reader.reverseRange(Bytes.wrap(from), Bytes.wrap(to)));
    }

    @Override
    public RowIterator withPrefix(byte[] prefix) {
        return rows(reader.prefixScan(Bytes.wrap(prefix), Serdes.Bytes().serializer()));
    }

    @Override
    public long approximateSize() {
        return reader.approximateNumEntries();
    }

    private RowIterator rows(KeyValueIterator<Bytes, byte[]> entries) {
        return scan(entries, entries::close, entry -> row(entry.key.get(), 0, 0, entry.value));
    }
}
