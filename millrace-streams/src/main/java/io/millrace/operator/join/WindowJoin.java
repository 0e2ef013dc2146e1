package io.millrace.operator.join;

import io.millrace.node.OperatorFactory;
import io.millrace.state.RowBacked;
import io.millrace.state.StoreCodec;
import io.millrace.state.WindowRows;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.jspecify.annotations.Nullable;

/**
 * A join of two streams. Each input passes a node that {@linkplain #remember remembers} it and then one that looks for
 * its partners among what the other input left.
 *
 * @param unmatchedStore where records wait for a partner; without one, a record that finds none gives its result at once
 */
public record WindowJoin<K, L, R, V>(
        JoinKind kind,
        JoinWindows windows,
        ValueJoinerWithKey<? super K, ? super L, ? super R, ? extends V> joiner,
        String leftStore,
        String rightStore,
        @Nullable String unmatchedStore,
        @Nullable Serde<K> keySerde,
        @Nullable Serde<L> leftSerde,
        @Nullable Serde<R> rightSerde) {

    /** Stores each record after the join has seen it, so that in a join of a stream with itself it meets itself once. */
    public static <K, V> OperatorFactory<K, V, K, V> remember(String storeName) {
        return (context, out) -> {
            RowBacked<K, V, WindowRows> store = context.rowStore(storeName);
            WindowRows rows = store.rows();
            StoreCodec<K, V> codec = store.codec();
            return (key, value, timestampMs, headers) -> {
                out.accept(key, value, timestampMs, headers);
                if (key != null) {
                    Headers written = value == null ? new RecordHeaders(headers) : headers;
                    byte[] keyBytes = codec.keyBytes(key, written);
                    byte[] valueBytes = codec.valueBytes(value, written);
                    rows.put(keyBytes, timestampMs, valueBytes, timestampMs, written.toArray());
                }
            };
        };
    }

    public OperatorFactory<K, L, K, V> left() {
        return (context, out) -> new WindowJoinSide<K, L, R, V>(this, Side.LEFT, joiner::apply, context, out);
    }

    public OperatorFactory<K, R, K, V> right() {
        return (context, out) -> new WindowJoinSide<K, R, L, V>(
                this, Side.RIGHT, (key, right, left) -> joiner.apply(key, left, right), context, out);
    }

    /** Both sides in one node over the left store, for two inputs that are the same stream. */
    @SuppressWarnings("unchecked") // One stream has one type of value.
    public OperatorFactory<K, L, K, V> self() {
        return (context, out) -> new SelfJoin<>((WindowJoin<K, L, L, V>) this, context, out);
    }

    JoinSpan span(Side side) {
        return new JoinSpan(windows.beforeMs, windows.afterMs).seenFrom(side);
    }
}
