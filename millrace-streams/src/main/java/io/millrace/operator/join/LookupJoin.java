package io.millrace.operator.join;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.node.Receiver;
import io.millrace.operator.TableView;
import io.millrace.state.StoreCodec;
import io.millrace.support.DefaultSerdes;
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
 * @param <G> the table's keys
 * @param <T> the table's values
 */
public record LookupJoin<K, V, G, T, VOut>(
        JoinKind kind,
        TableView<G, T> table,
        boolean isGlobal,
        KeyValueMapper<? super K, ? super V, ? extends G> keySelector,
        ValueJoinerWithStreamAndMappedKey<? super K, ? super G, ? super V, ? super T, ? extends VOut> joiner) {

    public OperatorFactory<K, V, K, VOut> atOnce() {
        return OperatorFactory.oneToOne(Lookups::new);
    }

    /** Has each record wait in the store until the stream's time is {@code graceMs} past its own. */
    public OperatorFactory<K, V, K, VOut> afterGrace(
            long graceMs, String store, @Nullable Serde<K> keySerde, @Nullable Serde<V> valueSerde) {
        return (context, out) -> {
            DefaultSerdes defaults = context.defaultSerdes();
            StoreCodec<K, V> codec =
                    new StoreCodec<>(store, context.nodeName(), defaults.key(keySerde), defaults.value(valueSerde));
            return new Lookups(context, out) {
                private final Receiver<K, V> buffer = new GraceBuffer<>(store, codec, graceMs, context, super::accept);

                @Override
                public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
                    if (admits(key, value)) {
                        buffer.accept(key, value, timestampMs, headers);
                    }
                }
            };
        };
    }

    private class Lookups implements Operator<K, V> {
        private final TableView.Lookup<G, T> rows;
        private final OperatorContext<K, VOut> context;
        private final Receiver<K, VOut> out;

        Lookups(OperatorContext<K, VOut> context, Receiver<K, VOut> out) {
            this.rows = table.open(context);
            this.context = context;
            this.out = out;
        }

        @Override
        public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
            G tableKey = keySelector.apply(key, value);
            if (!admits(tableKey, value)) {
                return;
            }
            // As in Kafka Streams, the serdes of a global table never see the headers of a stream's record.
            Headers shown = isGlobal ? new RecordHeaders() : headers;
            T found =
                    tableKey == null ? null : ValueAndTimestamp.getValueOrNull(rows.get(tableKey, timestampMs, shown));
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
