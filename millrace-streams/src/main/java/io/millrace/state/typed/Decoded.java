package io.millrace.state.typed;

import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import java.util.Iterator;
import java.util.function.Function;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ReadOnlyRecord;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyRecordIterator;
import org.apache.kafka.streams.state.VersionedRecord;
import org.apache.kafka.streams.state.VersionedRecordIterator;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** Iterates over rows, deserializing each only when it is asked for. */
class Decoded<T> implements Iterator<T> {
    private final RowIterator rows;
    private final Function<Row, T> decode;
    private boolean closed;

    Decoded(RowIterator rows, Function<Row, T> decode) {
        this.rows = rows;
        this.decode = decode;
    }

    @Override
    public final boolean hasNext() {
        return open().hasNext();
    }

    @Override
    public final T next() {
        return decode.apply(open().next());
    }

    public final void close() {
        closed = true;
        rows.close();
    }

    final RowIterator open() {
        if (closed) {
            throw new IllegalStateException("This iterator has already been closed.");
        }
        return rows;
    }

    static class Entries<K, V> extends Decoded<KeyValue<K, V>> implements KeyValueIterator<K, V> {
        private final Function<Row, K> keyOf;

        Entries(RowIterator rows, Function<Row, K> keyOf, Function<Row, KeyValue<K, V>> decode) {
            super(rows, decode);
            this.keyOf = keyOf;
        }

        @Override
        public final K peekNextKey() {
            return keyOf.apply(open().peek());
        }
    }

    static final class Starts<V> extends Entries<Long, V> implements WindowStoreIterator<V> {
        Starts(RowIterator rows, Function<Row, @Nullable V> valueOf) {
            super(rows, Row::startMs, row -> KeyValue.pair(row.startMs(), valueOf.apply(row)));
        }
    }

    static final class Records<K, V> extends Decoded<ReadOnlyRecord<K, V>> implements ReadOnlyRecordIterator<K, V> {
        Records(RowIterator rows, Function<Row, ReadOnlyRecord<K, V>> decode) {
            super(rows, decode);
        }
    }

    static final class Versions<V> extends Decoded<VersionedRecord<V>> implements VersionedRecordIterator<V> {
        Versions(RowIterator rows, Function<Row, VersionedRecord<V>> decode) {
            super(rows, decode);
        }
    }
}
