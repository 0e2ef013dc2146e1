package io.millrace.state.typed;

import io.millrace.state.Row;
import io.millrace.state.VersionedRows;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.MultiVersionedKeyQuery;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.ResultOrder;
import org.apache.kafka.streams.query.VersionedKeyQuery;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.apache.kafka.streams.state.VersionedRecord;
import org.jspecify.annotations.Nullable;

/** A versioned key-value store. It has one form only. */
final class TypedVersionedStore<K, V> extends TypedStore<K, V, V, VersionedRows>
        implements VersionedKeyValueStore<K, V> {
    TypedVersionedStore(StoreCore<K, V, VersionedRows> core, Access access) {
        super(core, Form.plain(), access);
    }

    @Override
    TypedVersionedStore<K, V> view(Access other) {
        return new TypedVersionedStore<>(core, other);
    }

    @Override
    StateStore narrowedTo(DslStoreFormat format) {
        return this;
    }

    @Override
    public TypedVersionedStore<K, V> readOnly(IsolationLevel isolation) {
        return view(Access.reading(isolation));
    }

    @Override
    public long put(K key, @Nullable V value, long timestampMs) {
        VersionedRows rows = writableRows();
        byte[] keyBytes = keyBytes(key);
        byte[] valueBytes = codec().valueBytes(value, inputHeaders());
        requireLoggable(timestampMs);
        return rows.put(keyBytes, valueBytes, timestampMs);
    }

    @Override
    public @Nullable VersionedRecord<V> delete(K key, long timestampMs) {
        VersionedRows rows = writableRows();
        byte[] keyBytes = keyBytes(key);
        requireLoggable(timestampMs);
        Row live = rows.get(keyBytes, timestampMs);
        Row deleted = live == null ? null : DetachedRow.of(live);
        return rows.put(keyBytes, null, timestampMs) == PUT_RETURN_CODE_NOT_PUT ? null : version(deleted);
    }

    @Override
    public @Nullable VersionedRecord<V> get(K key) {
        return version(rows().get(keyBytes(key)));
    }

    @Override
    public @Nullable VersionedRecord<V> get(K key, long asOfMs) {
        return version(rows().get(keyBytes(key), asOfMs));
    }

    private @Nullable VersionedRecord<V> version(@Nullable Row row) {
        V value = read(row);
        return row == null || value == null ? null : new VersionedRecord<>(value, row.startMs());
    }

    /** Only queries tell when a version was replaced. */
    private VersionedRecord<V> interval(Row row) {
        return row.endMs() < 0
                ? new VersionedRecord<>(read(row), row.startMs())
                : new VersionedRecord<>(read(row), row.startMs(), row.endMs());
    }

    @Override
    @Nullable
    Supplier<?> answer(Query<?> query) {
        if (query instanceof VersionedKeyQuery<?, ?> point) {
            return () -> versionAt(keyBytes(asKey(point.key())), point.asOfTimestamp());
        }
        if (query instanceof MultiVersionedKeyQuery<?, ?> history) {
            long fromMs = StoreQuery.millis(history.fromTime(), Long.MIN_VALUE);
            long toMs = StoreQuery.millis(history.toTime(), Long.MAX_VALUE);
            if (fromMs > toMs) {
                throw new IllegalArgumentException("The query's fromTime lies after its toTime.");
            }
            boolean oldestFirst = history.resultOrder() == ResultOrder.ASCENDING;
            return () -> new Decoded.Versions<>(
                    rows().history(keyBytes(asKey(history.key())), fromMs, toMs, oldestFirst), this::interval);
        }
        if (query instanceof KeyQuery || query instanceof RangeQuery) {
            throw new UnsupportedOperationException(
                    "A versioned store cannot answer %s queries. Use VersionedKeyQuery or MultiVersionedKeyQuery."
                            .formatted(query.getClass().getSimpleName()));
        }
        return null;
    }

    private @Nullable VersionedRecord<V> versionAt(byte[] key, Optional<Instant> asOf) {
        Row row = asOf.isPresent() ? rows().get(key, asOf.get().toEpochMilli()) : rows().get(key);
        return row == null ? null : interval(row);
    }
}
