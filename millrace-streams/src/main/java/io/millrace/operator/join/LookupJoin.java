package io.millrace.operator.join;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.node.Receiver;
import io.millrace.operator.TableView;
import io.millrace.state.StoreCodec;
import io.millrace.support.DefaultSerdes;
import io.millrace.time.Boundary;
import io.millrace.time.Timing;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * Joins each record of a stream with the row that it finds in a table or a global table. A versioned table is read as of
 * the record's time.
 *
 * <p>As in Kafka Streams, what the table's serdes add to the headers shows in the result only if the table is not global
 * and the record did not wait.
 *
 * @param <G> the table's keys
 * @param <T> the table's values
 */
public record LookupJoin<K, V, G, T, VOut>(
        JoinKind kind,
        TableView<G, T> table,
        KeyValueMapper<? super K, ? super V, ? extends G> keySelector,
        ValueJoinerWithStreamAndMappedKey<? super K, ? super G, ? super V, ? super T, ? extends VOut> joiner) {

    public OperatorFactory<K, V, K, VOut> atOnce() {
        return OperatorFactory.oneToOne((context, out) -> new Lookups(context, out, UnaryOperator.identity()));
    }

    public OperatorFactory<K, V, K, VOut> global() {
        return OperatorFactory.oneToOne((context, out) -> new Lookups(context, out, headers -> new RecordHeaders()));
    }

    /** Has each record wait in the store until the stream's time is {@code graceMs} past its own. */
    public OperatorFactory<K, V, K, VOut> afterGrace(
            long graceMs, String store, @Nullable Serde<K> keySerde, @Nullable Serde<V> valueSerde) {
        return (context, out) -> {
            DefaultSerdes defaults = context.defaultSerdes();
            StoreCodec<K, V> codec =
                    new StoreCodec<>(store, context.nodeName(), defaults.key(keySerde), defaults.value(valueSerde));
            return new Lookups(context, out, RecordHeaders::new) {
                private final GraceBuffer<K, V> buffer =
                        new GraceBuffer<>(store, codec, graceMs, context, super::accept);

                @Override
                public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
                    if (admits(key, value) && !buffer.offer(key, value, timestampMs, headers)) {
                        join(key, value, timestampMs, headers, headers);
                    }
                }
            };
        };
    }

    /** That of {@link #afterGrace}. */
    public static Timing timing(long graceMs, String store) {
        return Timing.holding(store, Boundary.behind(graceMs), new Boundary(graceMs, 1, 1), Set.of());
    }

    private class Lookups implements Operator<K, V> {
        private final TableView.Lookup<G, T> rows;
        private final OperatorContext<K, VOut> context;
        private final Receiver<K, VOut> out;
        private final UnaryOperator<Headers> headersForTable;

        Lookups(OperatorContext<K, VOut> context, Receiver<K, VOut> out, UnaryOperator<Headers> headersForTable) {
            this.rows = table.open(context);
            this.context = context;
            this.out = out;
            this.headersForTable = headersForTable;
        }

        @Override
        public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
            join(key, value, timestampMs, headers, headersForTable.apply(headers));
        }

        final void join(@Nullable K key, @Nullable V value, long timestampMs, Headers headers, Headers forTable) {
            G tableKey = keySelector.apply(key, value);
            if (!admits(tableKey, value)) {
                return;
            }
            T found = tableKey == null
                    ? null
                    : ValueAndTimestamp.getValueOrNull(rows.get(tableKey, timestampMs, forTable));
            if (found != null || kind == JoinKind.LEFT) {
                out.accept(key, joiner.apply(key, tableKey, value, found), timestampMs, context.derive(headers));
            }
        }

        final boolean admits(@Nullable Object tableKey, @Nullable V value) {
            boolean admitted = value != null && (tableKey != null || kind == JoinKind.LEFT);
            if (!admitted) {
                context.dropped("its join key or value is null");
            }
            return admitted;
        }

        @Override
        public void close() {
            rows.close();
        }
    }
}
