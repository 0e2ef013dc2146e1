package io.millrace.operator;

import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.state.EmitListener;
import io.millrace.state.InputCursor;
import io.millrace.state.LiveRows;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.Rows;
import io.millrace.state.StoreCodec;
import io.millrace.support.JsonModule;
import io.millrace.support.Lossless;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the rows of a DSL store. Serdes see the input's headers, unless the store keeps headers: then a value
 * has headers of its own, which hold only what its serializers added.
 */
public final class RowCodec<K, V> {
    /** The timestamp of a row whose store keeps none. */
    public static final long NO_TIMESTAMP = -1;

    private final StoreCodec<K, V> codec;
    private final boolean keepsTimestamps;
    private final boolean keepsHeaders;

    public RowCodec(RowBacked<K, V, ?> store) {
        DslStoreFormat format = store.rows().spec().format();
        this.codec = store.codec();
        // In Kafka Streams a plain store loses a timestamp only when the row leaves its cache.
        this.keepsTimestamps =
                format != DslStoreFormat.PLAIN || store.rows().spec().caching();
        this.keepsHeaders = format == DslStoreFormat.HEADERS;
    }

    /** The bytes under which to look a key up. */
    public byte[] keyBytes(K key, Headers input) {
        return codec.keyBytes(key, input);
    }

    public K key(Row row, Headers input) {
        return key(row.key(), input);
    }

    public K key(byte[] bytes, Headers input) {
        return codec.key(bytes, input);
    }

    public @Nullable V value(@Nullable Row row, Headers input) {
        return row == null ? null : codec.value(row.value(), keepsHeaders ? new RecordHeaders(row.headers()) : input);
    }

    public long timestampMs(@Nullable Row row) {
        return row == null || !keepsTimestamps ? NO_TIMESTAMP : row.timestampMs();
    }

    public @Nullable ValueAndTimestamp<V> valueAndTimestamp(@Nullable Row row, Headers input) {
        return ValueAndTimestamp.make(value(row, input), timestampMs(row));
    }

    /** The headers to pass to the three methods below, in their order, for one write of this value. */
    public Headers headersToWrite(@Nullable V value, Headers input) {
        if (!keepsHeaders) {
            return input;
        }
        return value == null ? new RecordHeaders(input) : new RecordHeaders();
    }

    /** The bytes under which to write a key; {@code lookedUp} are those of the lookup before it, if there was one. */
    public byte[] keyBytesToWrite(K key, byte @Nullable [] lookedUp, Headers written) {
        return lookedUp == null ? codec.keyBytes(key, written) : codec.keyBytesAgain(key, lookedUp, written);
    }

    public byte @Nullable [] valueBytes(@Nullable V value, Headers written) {
        return codec.valueBytes(value, written);
    }

    /** The headers that go into the row and its changelog record. */
    public Header[] kept(Headers written) {
        return keepsHeaders ? written.toArray() : Row.NO_HEADERS;
    }

    /** Null unless the serde is lossless and the store can keep objects. */
    public @Nullable LiveRows<V> live(Rows<?> rows) {
        Serde<V> serde = codec.valueSerde();
        UnaryOperator<V> reread = serde instanceof Lossless
                ? UnaryOperator.identity()
                : JsonModule.rereaderOf(serde).orElse(null);
        if (reread == null || keepsHeaders || !keepsTimestamps) {
            return null;
        }
        return rows.live(new LiveRows.Codec<>() {
            @Override
            public byte[] write(V value) {
                return Objects.requireNonNull(
                        codec.valueBytes(value, new RecordHeaders()),
                        "A LosslessSerde wrote a value as null. Do not declare that serde lossless.");
            }

            @Override
            public @Nullable V read(byte[] bytes) {
                return codec.value(bytes, new RecordHeaders());
            }

            @Override
            public V reread(V value) {
                return reread.apply(value);
            }
        });
    }

    @SuppressWarnings("unchecked") // The store had the object from a codec of this serde.
    private @Nullable V emitted(Row row, Headers input) {
        Object object = row.object();
        return object == null ? value(row, input) : (V) object;
    }

    /**
     * Forwards what a caching store emits.
     *
     * @param resultKey makes the table's key from the user's key and its row
     */
    public <R> EmitListener forwarding(
            OperatorContext<?, ?> context,
            Receiver<R, Change<V>> out,
            boolean sendsOldValues,
            BiFunction<K, Row, R> resultKey) {
        InputCursor input = context.input();
        return new EmitListener() {
            @Override
            public void emit(Row current, @Nullable Row previous) {
                Headers headers = input.headers();
                R key = resultKey.apply(key(current, headers), current);
                Change<V> change =
                        new Change<>(emitted(current, headers), sendsOldValues ? value(previous, headers) : null);
                out.accept(key, change, current.timestampMs(), new RecordHeaders(headers));
            }

            @Override
            public boolean usesPrevious() {
                return sendsOldValues;
            }
        };
    }
}
