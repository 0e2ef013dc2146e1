package io.millrace.state.typed;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.WindowRows;
import java.time.Instant;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** The rows of an application's own window store. */
final class CustomWindows extends CustomRows<WindowRows> implements WindowRows {
    private final WindowStore<Bytes, byte[]> store;
    private final ReadOnlyWindowStore<Bytes, byte[]> reader;

    private CustomWindows(
            StoreAdapter adapter,
            WindowStore<Bytes, byte[]> store,
            ReadOnlyWindowStore<Bytes, byte[]> reader,
            IsolationLevel isolation) {
        super(adapter, isolation);
        this.store = store;
        this.reader = reader;
    }

    static WindowRows over(StoreAdapter adapter, WindowStore<Bytes, byte[]> store) {
        return new CustomWindows(adapter, store, store, IsolationLevel.READ_UNCOMMITTED);
    }

    @Override
    public WindowRows shared(IsolationLevel level) {
        return new CustomWindows(adapter, store, adapter.isolated(store.readOnly(level), level), level);
    }

    @Override
    public @Nullable Row get(byte[] key, long startMs) {
        return row(key, startMs, endOf(startMs), reader.fetch(Bytes.wrap(key), startMs));
    }

    @Override
    public void put(byte[] key, long startMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        adapter.write(
                new DetachedRow(key, startMs, endOf(startMs), value, timestampMs, headers),
                () -> get(key, startMs),
                packed -> store.put(Bytes.wrap(key), packed, startMs));
    }

    @Override
    public boolean offer(byte[] key, long startMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        return adapter.offer(
                new DetachedRow(key, startMs, endOf(startMs), value, timestampMs, headers),
                startMs,
                () -> get(key, startMs),
                packed -> store.put(Bytes.wrap(key), packed, startMs));
    }

    @Override
    public RowIterator fetch(byte[] key, long fromStartMs, long toStartMs, boolean forward) {
        Instant from = Instant.ofEpochMilli(fromStartMs);
        Instant to = Instant.ofEpochMilli(toStartMs);
        WindowStoreIterator<byte[]> entries =
                forward ? reader.fetch(Bytes.wrap(key), from, to) : reader.backwardFetch(Bytes.wrap(key), from, to);
        return scan(entries, entries::close, entry -> row(key, entry.key, endOf(entry.key), entry.value));
    }

    @Override
    public RowIterator range(
            byte @Nullable [] fromKey, byte @Nullable [] toKey, long fromStartMs, long toStartMs, boolean forward) {
        Instant from = Instant.ofEpochMilli(fromStartMs);
        Instant to = Instant.ofEpochMilli(toStartMs);
        if (fromKey != null || toKey != null) {
            return windows(
                    forward
                            ? reader.fetch(Bytes.wrap(fromKey), Bytes.wrap(toKey), from, to)
                            : reader.backwardFetch(Bytes.wrap(fromKey), Bytes.wrap(toKey), from, to));
        }
        if (fromStartMs == 0 && toStartMs == Long.MAX_VALUE) {
            return windows(forward ? reader.all() : reader.backwardAll());
        }
        return windows(forward ? reader.fetchAll(from, to) : reader.backwardFetchAll(from, to));
    }

    @Override
    public RowIterator byStart(long fromStartMs, long toStartMs) {
        return sorted(range(null, null, fromStartMs, toStartMs, true), Row::startMs);
    }

    private long endOf(long startMs) {
        long sizeMs = spec().shape().windowSizeMs();
        return startMs > Long.MAX_VALUE - sizeMs ? Long.MAX_VALUE : startMs + sizeMs;
    }
}
