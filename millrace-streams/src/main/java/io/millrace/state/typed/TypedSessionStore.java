package io.millrace.state.typed;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.SessionRows;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.TimestampedWindowRangeWithHeadersQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.SessionStoreWithHeaders;
import org.jspecify.annotations.Nullable;

/** A session store in any form. */
class TypedSessionStore<K, V, U> extends TypedStore<K, V, U, SessionRows> implements SessionStore<K, U> {
    TypedSessionStore(StoreCore<K, V, SessionRows> core, Form<V, U> form, Access access) {
        super(core, form, access);
    }

    static <K, V> TypedSessionStore<K, V, V> plain(StoreCore<K, V, SessionRows> core, Access access) {
        return new TypedSessionStore<>(core, Form.plain(), access);
    }

    @Override
    TypedSessionStore<K, V, U> view(Access other) {
        return new TypedSessionStore<>(core, form, other);
    }

    @Override
    final StateStore narrowedTo(DslStoreFormat format) {
        return plain(core, access);
    }

    @Override
    public final ReadOnlySessionStore<K, U> readOnly(IsolationLevel isolation) {
        return view(Access.reading(isolation));
    }

    @Override
    public final void put(Windowed<K> session, @Nullable U value) {
        SessionRows rows = writableRows();
        Objects.requireNonNull(session, "sessionKey must not be null");
        Window window = Objects.requireNonNull(session.window(), "sessionKey.window() must not be null");
        Write write = encode(session.key(), value);
        rows.put(write.key(), window.start(), window.end(), write.value(), write.timestampMs(), write.headers());
    }

    @Override
    public final void remove(Windowed<K> session) {
        put(session, null);
    }

    @Override
    public final @Nullable U fetchSession(K key, long startMs, long endMs) {
        return read(rows().get(keyBytes(key), startMs, endMs));
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> findSessions(K key, long earliestEndMs, long latestStartMs) {
        return scan(rows().find(keyBytes(key), earliestEndMs, latestStartMs, true));
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> backwardFindSessions(K key, long earliestEndMs, long latestStartMs) {
        return scan(rows().find(keyBytes(key), earliestEndMs, latestStartMs, false));
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> findSessions(
            @Nullable K from, @Nullable K to, long earliestEndMs, long latestStartMs) {
        return scan(rows().range(boundBytes(from), boundBytes(to), earliestEndMs, latestStartMs, true));
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> backwardFindSessions(
            @Nullable K from, @Nullable K to, long earliestEndMs, long latestStartMs) {
        return scan(rows().range(boundBytes(from), boundBytes(to), earliestEndMs, latestStartMs, false));
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> findSessions(long earliestEndMs, long latestEndMs) {
        return scan(rows().byEnd(earliestEndMs, latestEndMs));
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> fetch(K key) {
        return findSessions(key, 0, Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> backwardFetch(K key) {
        return backwardFindSessions(key, 0, Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> fetch(@Nullable K from, @Nullable K to) {
        return findSessions(from, to, 0, Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> backwardFetch(@Nullable K from, @Nullable K to) {
        return backwardFindSessions(from, to, 0, Long.MAX_VALUE);
    }

    private KeyValueIterator<Windowed<K>, U> scan(RowIterator rows) {
        return entries(rows, this::windowed);
    }

    private Windowed<K> windowed(K key, Row row) {
        return new Windowed<>(key, new SessionWindow(row.startMs(), row.endMs()));
    }

    @Override
    final @Nullable Supplier<?> answer(Query<?> query) {
        if (query instanceof WindowRangeQuery<?, ?> one && one.getKey().isPresent()) {
            return () -> plain(core, access).fetch(asKey(one.getKey().orElseThrow()));
        }
        if (core.format == DslStoreFormat.HEADERS
                && query instanceof TimestampedWindowRangeWithHeadersQuery<?, ?> one
                && one.key().isPresent()) {
            return () -> records(
                    rows().find(keyBytes(asKey(one.key().orElseThrow())), 0, Long.MAX_VALUE, true), this::windowed);
        }
        return null;
    }

    static final class WithHeaders<K, V> extends TypedSessionStore<K, V, AggregationWithHeaders<V>>
            implements SessionStoreWithHeaders<K, V> {
        WithHeaders(StoreCore<K, V, SessionRows> core, Access access) {
            super(core, Form.sessionWithHeaders(), access);
        }

        @Override
        WithHeaders<K, V> view(Access other) {
            return new WithHeaders<>(core, other);
        }
    }
}
