package io.millrace.state.typed;

import io.millrace.state.Guarded;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.RowIterator;
import io.millrace.state.Rows;
import io.millrace.state.StoreCodec;
import io.millrace.state.StoreKind;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.ReadOnlyRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyRecordIterator;
import org.jspecify.annotations.Nullable;

/**
 * One view of a store: its rows with typed keys and values, in one {@link Form} and for one {@link Access}.
 *
 * <p>Serdes see the headers of the input that the task is working on. Other threads have no input, so they get empty
 * ones. In a store that keeps headers, a row is written and read with its own.
 *
 * @param <U> what the user puts and gets
 */
abstract class TypedStore<K, V, U, R extends Rows<R>> implements RowBacked<K, V, R>, Guarded {
    final StoreCore<K, V, R> core;
    final Form<V, U> form;
    final Access access;
    private final boolean keepsHeaders;
    private final boolean takesTimestamps;

    TypedStore(StoreCore<K, V, R> core, Form<V, U> form, Access access) {
        this.core = core;
        this.form = form;
        this.access = access;
        this.keepsHeaders = core.format == DslStoreFormat.HEADERS;
        this.takesTimestamps =
                core.format != DslStoreFormat.PLAIN && core.spec.shape().kind() != StoreKind.SESSION;
    }

    /** The same store in the same form. */
    abstract TypedStore<K, V, U, R> view(Access other);

    /** The same store in a lesser format. */
    abstract StateStore narrowedTo(DslStoreFormat format);

    /** Prepares a read that answers the query, or returns null if this kind of store has no answer. */
    abstract @Nullable Supplier<?> answer(Query<?> query);

    @Override
    public final R rows() {
        return access.of(core.opened().rows());
    }

    @Override
    public final StoreCodec<K, V> codec() {
        return core.opened().codec();
    }

    @Override
    public final StateStore forOwner() {
        return view(Access.OWNER);
    }

    @Override
    public final StateStore forReaders(IsolationLevel isolation) {
        return view(Access.reading(isolation));
    }

    @Override
    public final String name() {
        return core.spec.name();
    }

    @Override
    public final boolean persistent() {
        return core.spec.shape().persistent();
    }

    @Override
    public final boolean isOpen() {
        return core.isOpen();
    }

    @Override
    public final void init(StateStoreContext context, StateStore root) {
        requireBuilder();
        core.open(context, root);
    }

    @Override
    public final void commit(Map<TopicPartition, Long> changelogOffsets) {
        requireBuilder();
    }

    @Override
    public final void close() {
        requireBuilder();
        core.close();
    }

    @Override
    public final Position getPosition() {
        return (access.isShared() ? this : view(Access.READ_UNCOMMITTED)).rows().position();
    }

    @Override
    public final <T> QueryResult<T> query(Query<T> query, PositionBound bound, QueryConfig config) {
        return StoreQuery.run(view(Access.reading(config.getIsolationLevel())), query, bound, config);
    }

    private void requireBuilder() {
        if (access != Access.BUILDER) {
            throw new UnsupportedOperationException(
                    access.isShared()
                            ? "Only a global store's own processor may change it."
                            : "The engine manages this store, so a processor must not call this method.");
        }
    }

    final R writableRows() {
        if (access.isShared()) {
            throw new UnsupportedOperationException("Only a global store's own processor may change it.");
        }
        StoreCore.Opened<K, V, R> opened = core.opened();
        if (access == Access.OWNER) {
            opened.host().requireOwnerThread(name());
        }
        return opened.rows();
    }

    final Headers inputHeaders() {
        StoreCore.Opened<K, V, R> opened = core.opened();
        return access.isShared() || opened.standalone()
                ? new RecordHeaders()
                : opened.input().headers();
    }

    final byte[] keyBytes(K key) {
        return codec().keyBytes(Objects.requireNonNull(key, "key must not be null"), inputHeaders());
    }

    final byte @Nullable [] boundBytes(@Nullable K key) {
        return key == null ? null : keyBytes(key);
    }

    /** Serializes what is put, and settles the timestamp and headers of its changelog record. */
    final Write encode(K key, @Nullable U value) {
        Objects.requireNonNull(key, "key must not be null");
        if (value == null) {
            return deletion(key);
        }
        Headers headers = keepsHeaders ? form.headers().apply(value) : inputHeaders();
        byte[] keyBytes = codec().keyBytes(key, headers);
        byte[] valueBytes = codec().valueBytes(form.value().apply(value), headers);
        if (valueBytes == null) {
            return deletion(keyBytes, inputHeaders());
        }
        long timestampMs = takesTimestamps
                ? form.timestampMs().applyAsLong(value)
                : core.opened().input().timestamp();
        return new Write(
                keyBytes, valueBytes, timestampMs, keepsHeaders ? detached(headers.toArray()) : Row.NO_HEADERS);
    }

    /** Where headers are kept, what the key's serializer adds is for the tombstone alone, and not for the input. */
    private Write deletion(K key) {
        Headers headers = keepsHeaders ? new RecordHeaders(inputHeaders().toArray()) : inputHeaders();
        return deletion(codec().keyBytes(key, headers), headers);
    }

    private Write deletion(byte[] key, Headers headers) {
        return new Write(
                key, null, core.opened().input().timestamp(), keepsHeaders ? headers.toArray() : Row.NO_HEADERS);
    }

    /** A changelog record cannot carry a negative timestamp, so the row would come back from it with another. */
    final void requireLoggable(long timestampMs) {
        if (timestampMs < 0 && core.spec.logging() && !core.opened().standalone()) {
            throw new IllegalArgumentException(
                    "Invalid timestamp: %d. Store %s has a changelog, so its timestamps cannot be negative."
                            .formatted(timestampMs, name()));
        }
    }

    final Write checked(Write write) {
        if (takesTimestamps && write.value() != null && access == Access.OWNER) {
            requireLoggable(write.timestampMs());
        }
        return write;
    }

    final Headers headersOf(Row row) {
        if (!keepsHeaders) {
            return inputHeaders();
        }
        return new RecordHeaders(detached(row.headers()));
    }

    /** User code that changed a header's value in place would otherwise change the stored row. */
    private static Header[] detached(Header[] headers) {
        Header[] copies = new Header[headers.length];
        Arrays.setAll(
                copies,
                i -> new RecordHeader(
                        headers[i].key(),
                        headers[i].value() == null ? null : headers[i].value().clone()));
        return copies;
    }

    final long timestampOf(Row row) {
        // In Kafka Streams a plain store loses a timestamp only when the row leaves its cache.
        boolean lost = core.opened().rows().spec().format() == DslStoreFormat.PLAIN && !core.spec.caching();
        return lost ? Form.NO_TIMESTAMP : row.timestampMs();
    }

    final @Nullable U read(@Nullable Row row) {
        return row == null ? null : read(row, headersOf(row));
    }

    private @Nullable U read(Row row, Headers headers) {
        V value = codec().value(row.value(), headers);
        return value == null
                ? null
                : form.wrapper().wrap(value, takesTimestamps ? timestampOf(row) : Form.NO_TIMESTAMP, headers);
    }

    /** Iterates over rows, whose keys are made from the user's key and the row. */
    final <A> KeyValueIterator<A, U> entries(RowIterator rows, BiFunction<K, Row, A> address) {
        Function<Row, A> keyOf = row -> address.apply(codec().key(row.key(), headersOf(row)), row);
        return new Decoded.Entries<>(rows, keyOf, row -> {
            if (!keepsHeaders) {
                return KeyValue.pair(keyOf.apply(row), read(row));
            }
            Headers headers = headersOf(row);
            U value = read(row, headers);
            return KeyValue.pair(address.apply(codec().key(row.key(), headers), row), value);
        });
    }

    final <A> ReadOnlyRecordIterator<A, V> records(RowIterator rows, BiFunction<K, Row, A> address) {
        return new Decoded.Records<>(
                rows, row -> record(row, headers -> address.apply(codec().key(row.key(), headers), row)));
    }

    final <A> ReadOnlyRecord<A, V> record(Row row, Function<Headers, A> key) {
        Headers headers = headersOf(row);
        V value = codec().value(row.value(), headers);
        long timestampMs = takesTimestamps ? timestampOf(row) : row.endMs();
        if (timestampMs < 0) {
            throw new StreamsException(
                    "Store %s has a row without a timestamp, which a record needs. Give the store a supplier that keeps timestamps."
                            .formatted(name()));
        }
        return new Record<>(key.apply(headers), value, timestampMs, headers);
    }

    @SuppressWarnings("unchecked") // A query's key type is the caller's claim; a wrong one fails in the serializer.
    final K asKey(Object key) {
        return (K) key;
    }

    final byte @Nullable [] boundBytes(Optional<?> key) {
        return boundBytes(key.map(this::asKey).orElse(null));
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared; the store takes the arrays over.
    record Write(byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {}
}
