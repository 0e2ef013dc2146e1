package io.millrace.state.typed;

import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.support.SerdeArrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ReadOnlyRecord;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.ResultOrder;
import org.apache.kafka.streams.query.TimestampedKeyQuery;
import org.apache.kafka.streams.query.TimestampedKeyWithHeadersQuery;
import org.apache.kafka.streams.query.TimestampedRangeQuery;
import org.apache.kafka.streams.query.TimestampedRangeWithHeadersQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.TimestampedKeyValueStoreWithHeaders;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.jspecify.annotations.Nullable;

/** A key-value store in any form. */
class TypedKeyValueStore<K, V, U> extends TypedStore<K, V, U, KeyValueRows> implements KeyValueStore<K, U> {
    TypedKeyValueStore(StoreCore<K, V, KeyValueRows> core, Form<V, U> form, Access access) {
        super(core, form, access);
    }

    static <K, V> TypedKeyValueStore<K, V, V> plain(StoreCore<K, V, KeyValueRows> core, Access access) {
        return new TypedKeyValueStore<>(core, Form.plain(), access);
    }

    @Override
    TypedKeyValueStore<K, V, U> view(Access other) {
        return new TypedKeyValueStore<>(core, form, other);
    }

    @Override
    final StateStore narrowedTo(DslStoreFormat format) {
        return format == DslStoreFormat.PLAIN ? plain(core, access) : new Timestamped<>(core, access);
    }

    @Override
    public final ReadOnlyKeyValueStore<K, U> readOnly(IsolationLevel isolation) {
        return view(Access.reading(isolation));
    }

    @Override
    public final @Nullable U get(K key) {
        return read(rows().get(keyBytes(key)));
    }

    @Override
    public final void put(K key, @Nullable U value) {
        write(writableRows(), checked(encode(key, value)));
    }

    @Override
    public final @Nullable U putIfAbsent(K key, @Nullable U value) {
        KeyValueRows rows = writableRows();
        Write write = encode(key, value);
        Row present = rows.get(write.key());
        if (present == null) {
            write(rows, checked(write));
        }
        return read(present);
    }

    @Override
    public final void putAll(List<KeyValue<K, U>> entries) {
        KeyValueRows rows = writableRows();
        entries.stream()
                .map(entry -> checked(encode(entry.key, entry.value)))
                .toList()
                .forEach(write -> write(rows, write));
    }

    @Override
    public final @Nullable U delete(K key) {
        KeyValueRows rows = writableRows();
        Write deletion = encode(key, null);
        Row live = rows.get(deletion.key());
        // The row is gone even if its value then turns out to be unreadable.
        Row deleted = live == null ? null : DetachedRow.of(live);
        write(rows, deletion);
        return read(deleted);
    }

    private static void write(KeyValueRows rows, Write write) {
        rows.put(write.key(), write.value(), write.timestampMs(), write.headers());
    }

    @Override
    public final KeyValueIterator<K, U> range(@Nullable K from, @Nullable K to) {
        return scan(rows().range(boundBytes(from), boundBytes(to), true));
    }

    @Override
    public final KeyValueIterator<K, U> reverseRange(@Nullable K from, @Nullable K to) {
        return scan(rows().range(boundBytes(from), boundBytes(to), false));
    }

    @Override
    public final KeyValueIterator<K, U> all() {
        return range(null, null);
    }

    @Override
    public final KeyValueIterator<K, U> reverseAll() {
        return reverseRange(null, null);
    }

    @Override
    public final <S extends Serializer<P>, P> KeyValueIterator<K, U> prefixScan(P prefix, S prefixKeySerializer) {
        Objects.requireNonNull(prefix, "prefix must not be null");
        Objects.requireNonNull(prefixKeySerializer, "prefixKeySerializer must not be null");
        byte[] bytes = prefixKeySerializer.serialize(null, inputHeaders(), prefix);
        // Later pages are read with it too.
        return scan(rows().withPrefix(SerdeArrays.mayKeep(prefixKeySerializer) ? bytes.clone() : bytes));
    }

    private KeyValueIterator<K, U> scan(RowIterator rows) {
        return entries(rows, (key, row) -> key);
    }

    @Override
    public final long approximateNumEntries() {
        return rows().approximateSize();
    }

    @Override
    final @Nullable Supplier<?> answer(Query<?> query) {
        if (query instanceof KeyQuery<?, ?> point) {
            return () -> plain(core, access).get(asKey(point.getKey()));
        }
        if (query instanceof RangeQuery<?, ?> range) {
            return () -> plain(core, access)
                    .scan(between(range.getLowerBound(), range.getUpperBound(), range.resultOrder()));
        }
        if (core.format == DslStoreFormat.PLAIN) {
            return null;
        }
        TypedKeyValueStore<K, V, ?> timestamped = new Timestamped<>(core, access);
        if (query instanceof TimestampedKeyQuery<?, ?> point) {
            return () -> timestamped.get(asKey(point.key()));
        }
        if (query instanceof TimestampedRangeQuery<?, ?> range) {
            return () -> timestamped.scan(between(range.lowerBound(), range.upperBound(), range.resultOrder()));
        }
        if (core.format == DslStoreFormat.TIMESTAMPED) {
            return null;
        }
        if (query instanceof TimestampedKeyWithHeadersQuery<?, ?> point) {
            return () -> recordOf(asKey(point.key()));
        }
        if (query instanceof TimestampedRangeWithHeadersQuery<?, ?> range) {
            return () ->
                    records(between(range.lowerBound(), range.upperBound(), range.resultOrder()), (key, row) -> key);
        }
        return null;
    }

    private @Nullable ReadOnlyRecord<K, V> recordOf(K key) {
        Row row = rows().get(keyBytes(key));
        return row == null ? null : record(row, headers -> key);
    }

    private RowIterator between(Optional<?> from, Optional<?> to, ResultOrder order) {
        return rows().range(boundBytes(from), boundBytes(to), order != ResultOrder.DESCENDING);
    }

    static final class Timestamped<K, V> extends TypedKeyValueStore<K, V, ValueAndTimestamp<V>>
            implements TimestampedKeyValueStore<K, V> {
        Timestamped(StoreCore<K, V, KeyValueRows> core, Access access) {
            super(core, Form.timestamped(), access);
        }

        @Override
        Timestamped<K, V> view(Access other) {
            return new Timestamped<>(core, other);
        }
    }

    static final class WithHeaders<K, V> extends TypedKeyValueStore<K, V, ValueTimestampHeaders<V>>
            implements TimestampedKeyValueStoreWithHeaders<K, V> {
        WithHeaders(StoreCore<K, V, KeyValueRows> core, Access access) {
            super(core, Form.withHeaders(), access);
        }

        @Override
        WithHeaders<K, V> view(Access other) {
            return new WithHeaders<>(core, other);
        }
    }
}
