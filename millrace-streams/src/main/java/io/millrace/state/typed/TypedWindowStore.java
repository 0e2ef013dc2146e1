package io.millrace.state.typed;

import io.millrace.state.Row;
import io.millrace.state.WindowRows;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.TimestampedWindowKeyWithHeadersQuery;
import org.apache.kafka.streams.query.TimestampedWindowRangeWithHeadersQuery;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.TimestampedWindowStore;
import org.apache.kafka.streams.state.TimestampedWindowStoreWithHeaders;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** A window store in any form. */
class TypedWindowStore<K, V, U> extends TypedStore<K, V, U, WindowRows> implements WindowStore<K, U> {
    TypedWindowStore(StoreCore<K, V, WindowRows> core, Form<V, U> form, Access access) {
        super(core, form, access);
    }

    static <K, V> TypedWindowStore<K, V, V> plain(StoreCore<K, V, WindowRows> core, Access access) {
        return new TypedWindowStore<>(core, Form.plain(), access);
    }

    @Override
    TypedWindowStore<K, V, U> view(Access other) {
        return new TypedWindowStore<>(core, form, other);
    }

    @Override
    final StateStore narrowedTo(DslStoreFormat format) {
        return format == DslStoreFormat.PLAIN ? plain(core, access) : new Timestamped<>(core, access);
    }

    @Override
    public final ReadOnlyWindowStore<K, U> readOnly(IsolationLevel isolation) {
        return view(Access.reading(isolation));
    }

    @Override
    public final void put(K key, @Nullable U value, long startMs) {
        WindowRows rows = writableRows();
        Write write = checked(encode(key, value));
        rows.put(write.key(), startMs, write.value(), write.timestampMs(), write.headers());
    }

    @Override
    public final @Nullable U fetch(K key, long startMs) {
        return read(rows().get(keyBytes(key), startMs));
    }

    @Override
    public final WindowStoreIterator<U> fetch(K key, long fromMs, long toMs) {
        return new Decoded.Starts<>(rows().fetch(keyBytes(key), fromMs, toMs, true), this::read);
    }

    @Override
    public final WindowStoreIterator<U> backwardFetch(K key, long fromMs, long toMs) {
        return new Decoded.Starts<>(rows().fetch(keyBytes(key), fromMs, toMs, false), this::read);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> fetch(@Nullable K from, @Nullable K to, long fromMs, long toMs) {
        return entries(rows().range(boundBytes(from), boundBytes(to), fromMs, toMs, true), this::windowed);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> backwardFetch(
            @Nullable K from, @Nullable K to, long fromMs, long toMs) {
        return entries(rows().range(boundBytes(from), boundBytes(to), fromMs, toMs, false), this::windowed);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> fetchAll(long fromMs, long toMs) {
        return fetch(null, null, fromMs, toMs);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> backwardFetchAll(long fromMs, long toMs) {
        return backwardFetch(null, null, fromMs, toMs);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> all() {
        return fetchAll(0, Long.MAX_VALUE);
    }

    @Override
    public final KeyValueIterator<Windowed<K>, U> backwardAll() {
        return backwardFetchAll(0, Long.MAX_VALUE);
    }

    private Windowed<K> windowed(K key, Row row) {
        return new Windowed<>(key, new TimeWindow(row.startMs(), row.endMs()));
    }

    @Override
    final @Nullable Supplier<?> answer(Query<?> query) {
        TypedWindowStore<K, V, ?> values = core.format == DslStoreFormat.PLAIN ? this : new Timestamped<>(core, access);
        if (query instanceof WindowKeyQuery<?, ?> one) {
            return () -> values.fetch(asKey(one.getKey()), from(one.getTimeFrom()), to(one.getTimeTo()));
        }
        if (query instanceof WindowRangeQuery<?, ?> all && all.getKey().isEmpty()) {
            return () -> values.fetchAll(from(all.getTimeFrom()), to(all.getTimeTo()));
        }
        if (core.format != DslStoreFormat.HEADERS) {
            return null;
        }
        if (query instanceof TimestampedWindowKeyWithHeadersQuery<?, ?> one) {
            K key = asKey(one.key());
            return () -> new Decoded.Records<>(
                    rows().fetch(keyBytes(key), from(one.timeFrom()), to(one.timeTo()), true),
                    row -> record(row, headers -> windowed(key, row)));
        }
        if (query instanceof TimestampedWindowRangeWithHeadersQuery<?, ?> all
                && all.key().isEmpty()) {
            return () ->
                    records(rows().range(null, null, from(all.timeFrom()), to(all.timeTo()), true), this::windowed);
        }
        return null;
    }

    private static long from(Optional<Instant> time) {
        return StoreQuery.millis(time, 0);
    }

    private static long to(Optional<Instant> time) {
        return StoreQuery.millis(time, Long.MAX_VALUE);
    }

    static final class Timestamped<K, V> extends TypedWindowStore<K, V, ValueAndTimestamp<V>>
            implements TimestampedWindowStore<K, V> {
        Timestamped(StoreCore<K, V, WindowRows> core, Access access) {
            super(core, Form.timestamped(), access);
        }

        @Override
        Timestamped<K, V> view(Access other) {
            return new Timestamped<>(core, other);
        }
    }

    static final class WithHeaders<K, V> extends TypedWindowStore<K, V, ValueTimestampHeaders<V>>
            implements TimestampedWindowStoreWithHeaders<K, V> {
        WithHeaders(StoreCore<K, V, WindowRows> core, Access access) {
            super(core, Form.withHeaders(), access);
        }

        @Override
        WithHeaders<K, V> view(Access other) {
            return new WithHeaders<>(core, other);
        }
    }
}
