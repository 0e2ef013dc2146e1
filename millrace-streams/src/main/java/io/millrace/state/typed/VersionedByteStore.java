package io.millrace.state.typed;

import io.millrace.state.Row;
import java.util.List;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.VersionedBytesStore;
import org.apache.kafka.streams.state.VersionedRecord;
import org.jspecify.annotations.Nullable;

/** A versioned store as a byte store: values are put bare, and read with their timestamp in front. */
record VersionedByteStore(TypedVersionedStore<Bytes, byte[]> versions) implements VersionedBytesStore {
    @Override
    public long put(Bytes key, byte @Nullable [] value, long timestampMs) {
        return versions.put(key, value, timestampMs);
    }

    @Override
    public byte @Nullable [] get(Bytes key) {
        return packed(versions.get(key));
    }

    @Override
    public byte @Nullable [] get(Bytes key, long asOfMs) {
        return packed(versions.get(key, asOfMs));
    }

    @Override
    public byte @Nullable [] delete(Bytes key, long timestampMs) {
        return packed(versions.delete(key, timestampMs));
    }

    private static byte @Nullable [] packed(@Nullable VersionedRecord<byte[]> version) {
        return version == null
                ? null
                : ValueLayout.TIMESTAMPED.pack(version.value(), version.timestamp(), Row.NO_HEADERS);
    }

    @Override
    public VersionedBytesStore readOnly(IsolationLevel isolation) {
        return new VersionedByteStore(versions.readOnly(isolation));
    }

    @Override
    public String name() {
        return versions.name();
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        versions.init(context, root);
    }

    @Override
    public void close() {
        versions.close();
    }

    @Override
    public boolean persistent() {
        return versions.persistent();
    }

    @Override
    public boolean isOpen() {
        return versions.isOpen();
    }

    @Override
    public <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
        return versions.query(query, bound, config);
    }

    @Override
    public Position getPosition() {
        return versions.getPosition();
    }

    @Override
    public void put(Bytes key, byte[] value) {
        throw unversioned();
    }

    @Override
    public byte[] putIfAbsent(Bytes key, byte[] value) {
        throw unversioned();
    }

    @Override
    public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        throw unversioned();
    }

    @Override
    public byte[] delete(Bytes key) {
        throw unversioned();
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> range(Bytes from, Bytes to) {
        throw unversioned();
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> all() {
        throw unversioned();
    }

    @Override
    public long approximateNumEntries() {
        throw unversioned();
    }

    private UnsupportedOperationException unversioned() {
        return new UnsupportedOperationException(
                "Store %s is versioned: it is written with a timestamp and read by key. Build it with Stores.versionedKeyValueStoreBuilder."
                        .formatted(name()));
    }
}
