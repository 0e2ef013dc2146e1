package io.millrace.state.typed;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.SessionRows;
import java.util.function.Consumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.SessionStore;
import org.jspecify.annotations.Nullable;

/** The rows of an application's own session store. */
final class CustomSessions extends CustomRows<SessionRows> implements SessionRows {
    private final SessionStore<Bytes, byte[]> store;
    private final ReadOnlySessionStore<Bytes, byte[]> reader;

    private CustomSessions(
            StoreAdapter adapter,
            SessionStore<Bytes, byte[]> store,
            ReadOnlySessionStore<Bytes, byte[]> reader,
            IsolationLevel isolation) {
        super(adapter, isolation);
        this.store = store;
        this.reader = reader;
    }

    static SessionRows over(StoreAdapter adapter, SessionStore<Bytes, byte[]> store) {
        return new CustomSessions(adapter, store, store, IsolationLevel.READ_UNCOMMITTED);
    }

    @Override
    public SessionRows shared(IsolationLevel level) {
        return new CustomSessions(adapter, store, adapter.isolated(store.readOnly(level), level), level);
    }

    @Override
    public @Nullable Row get(byte[] key, long startMs, long endMs) {
        return row(key, startMs, endMs, reader.fetchSession(Bytes.wrap(key), startMs, endMs));
    }

    @Override
    public void put(byte[] key, long startMs, long endMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        adapter.write(
                new DetachedRow(key, startMs, endMs, value, timestampMs, headers),
                () -> get(key, startMs, endMs),
                writer(key, startMs, endMs));
    }

    @Override
    public boolean offer(
            byte[] key, long startMs, long endMs, byte @Nullable [] value, long timestampMs, Header[] headers) {
        return adapter.offer(
                new DetachedRow(key, startMs, endMs, value, timestampMs, headers),
                endMs,
                () -> get(key, startMs, endMs),
                writer(key, startMs, endMs));
    }

    private Consumer<byte @Nullable []> writer(byte[] key, long startMs, long endMs) {
        Windowed<Bytes> session = new Windowed<>(Bytes.wrap(key), new SessionWindow(startMs, endMs));
        return packed -> {
            if (packed == null) {
                store.remove(session);
            } else {
                store.put(session, packed);
            }
        };
    }

    @Override
    public RowIterator find(byte[] key, long earliestEndMs, long latestStartMs, boolean forward) {
        Bytes one = Bytes.wrap(key);
        if (isAllTime(earliestEndMs, latestStartMs)) {
            return windows(forward ? reader.fetch(one) : reader.backwardFetch(one));
        }
        return windows(
                forward
                        ? reader.findSessions(one, earliestEndMs, latestStartMs)
                        : reader.backwardFindSessions(one, earliestEndMs, latestStartMs));
    }

    @Override
    public RowIterator range(
            byte @Nullable [] fromKey,
            byte @Nullable [] toKey,
            long earliestEndMs,
            long latestStartMs,
            boolean forward) {
        Bytes from = Bytes.wrap(fromKey);
        Bytes to = Bytes.wrap(toKey);
        if (isAllTime(earliestEndMs, latestStartMs)) {
            return windows(forward ? reader.fetch(from, to) : reader.backwardFetch(from, to));
        }
        return windows(
                forward
                        ? reader.findSessions(from, to, earliestEndMs, latestStartMs)
                        : reader.backwardFindSessions(from, to, earliestEndMs, latestStartMs));
    }

    @Override
    public RowIterator byEnd(long fromEndMs, long toEndMs) {
        return sorted(windows(store.findSessions(fromEndMs, toEndMs)), Row::endMs);
    }

    /** Every session store has {@code fetch}, while {@code findSessions} is optional. */
    private static boolean isAllTime(long earliestEndMs, long latestStartMs) {
        return earliestEndMs == 0 && latestStartMs == Long.MAX_VALUE;
    }
}
