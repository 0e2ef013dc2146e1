package io.millrace.operator;

import io.millrace.node.OperatorContext;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.VersionedRows;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/** The view of a table that lies in a key-value or versioned store. */
public record StoredView<K, V>(String store, boolean isVersioned) implements TableView<K, V> {
    @Override
    public Set<String> stores() {
        return Set.of(store);
    }

    @Override
    public Lookup<K, V> open(OperatorContext<?, ?> context) {
        return isVersioned ? versions(context.rowStore(store)) : current(context.rowStore(store));
    }

    private Lookup<K, V> current(RowBacked<K, V, KeyValueRows> opened) {
        KeyValueRows rows = opened.rows();
        RowCodec<K, V> codec = new RowCodec<>(opened);
        return (key, headers) -> codec.valueAndTimestamp(rows.get(codec.keyBytes(key, headers)), headers);
    }

    private Lookup<K, V> versions(RowBacked<K, V, VersionedRows> opened) {
        VersionedRows rows = opened.rows();
        RowCodec<K, V> codec = new RowCodec<>(opened);
        return new Lookup<>() {
            @Override
            public @Nullable ValueAndTimestamp<V> get(K key, Headers headers) {
                return version(rows.get(codec.keyBytes(key, headers)), headers);
            }

            @Override
            public @Nullable ValueAndTimestamp<V> get(K key, long asOfMs, Headers headers) {
                return version(rows.get(codec.keyBytes(key, headers), asOfMs), headers);
            }

            private @Nullable ValueAndTimestamp<V> version(@Nullable Row row, Headers headers) {
                return row == null ? null : ValueAndTimestamp.make(codec.value(row, headers), row.startMs());
            }
        };
    }
}
