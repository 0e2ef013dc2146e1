package io.millrace.state.typed;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.VersionedRows;
import java.time.Instant;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.query.MultiVersionedKeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.VersionedBytesStore;
import org.apache.kafka.streams.state.VersionedRecordIterator;
import org.jspecify.annotations.Nullable;

/** The rows of an application's own versioned store. */
final class CustomVersions extends CustomRows<VersionedRows> implements VersionedRows {
    private static final long NOT_REPLACED = -1;

    private final VersionedBytesStore store;

    private CustomVersions(StoreAdapter adapter, VersionedBytesStore store, IsolationLevel isolation) {
        super(adapter, isolation);
        this.store = store;
    }

    static VersionedRows over(StoreAdapter adapter, KeyValueStore<Bytes, byte[]> store) {
        if (store instanceof VersionedBytesStore versioned) {
            return new CustomVersions(adapter, versioned, IsolationLevel.READ_UNCOMMITTED);
        }
        throw new IllegalStateException(
                "The supplier of versioned store %s must return a VersionedBytesStore.".formatted(adapter.spec.name()));
    }

    @Override
    public VersionedRows shared(IsolationLevel level) {
        return new CustomVersions(adapter, adapter.isolated(store.readOnly(level), level), level);
    }

    @Override
    public @Nullable Row get(byte[] key) {
        return version(key, store.get(Bytes.wrap(key)));
    }

    @Override
    public @Nullable Row get(byte[] key, long asOfMs) {
        return version(key, store.get(Bytes.wrap(key), asOfMs));
    }

    @Override
    public long put(byte[] key, byte @Nullable [] value, long timestampMs) {
        long validToMs = store.put(Bytes.wrap(key), value, timestampMs);
        adapter.wrote(version(key, timestampMs, NOT_REPLACED, value));
        return validToMs;
    }

    @Override
    public RowIterator history(byte[] key, long fromMs, long toMs, boolean oldestFirst) {
        var query = MultiVersionedKeyQuery.<Bytes, byte[]>withKey(Bytes.wrap(key))
                .fromTime(Instant.ofEpochMilli(fromMs))
                .toTime(Instant.ofEpochMilli(toMs));
        var result = store.query(
                oldestFirst ? query.withAscendingTimestamps() : query.withDescendingTimestamps(),
                PositionBound.unbounded(),
                new QueryConfig(false, isolation));
        if (result.isFailure()) {
            throw new UnsupportedOperationException(result.getFailureMessage());
        }
        VersionedRecordIterator<byte[]> versions = result.getResult();
        return scan(
                versions,
                versions::close,
                version -> version(key, version.timestamp(), version.validTo().orElse(NOT_REPLACED), version.value()));
    }

    private static @Nullable Row version(byte[] key, byte @Nullable [] packed) {
        if (packed == null) {
            return null;
        }
        Row row = ValueLayout.TIMESTAMPED.unpack(key, 0, 0, packed);
        return version(key, row.timestampMs(), NOT_REPLACED, row.value());
    }

    private static Row version(byte[] key, long validFromMs, long validToMs, byte @Nullable [] value) {
        return new DetachedRow(key, validFromMs, validToMs, value, validFromMs, Row.NO_HEADERS);
    }
}
