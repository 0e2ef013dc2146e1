package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import io.millrace.node.OperatorFactory;
import io.millrace.operator.StoredView;
import io.millrace.operator.TableView;
import io.millrace.operator.join.JoinKind;
import io.millrace.operator.join.LookupJoin;
import io.millrace.state.typed.BuiltInSupplier;
import io.millrace.support.Durations;
import io.millrace.time.Timing;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.state.Stores;

/** Joins a stream with a table or a global table. */
final class StreamTableJoins {
    private static final String LEFT_JOIN = "KSTREAM-LEFTJOIN-";

    private StreamTableJoins() {}

    static <K, V, T, VOut> KStream<K, VOut> join(
            JoinKind kind,
            DslStream<K, V> stream,
            KTable<K, T> table,
            ValueJoinerWithKey<? super K, ? super V, ? super T, ? extends VOut> joiner,
            Joined<K, V, T> joined) {
        Objects.requireNonNull(table, "table must not be null");
        Objects.requireNonNull(joiner, "joiner must not be null");
        return new Options<>(joined).join(kind, stream, (DslTable<K, T>) table, joiner);
    }

    static <K, V, G, T, VOut> KStream<K, VOut> joinGlobal(
            JoinKind kind,
            DslStream<K, V> stream,
            GlobalKTable<G, T> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends G> keySelector,
            ValueJoinerWithStreamAndMappedKey<? super K, ? super G, ? super V, ? super T, ? extends VOut> joiner,
            Named named) {
        LookupJoin<K, V, G, T, VOut> join = new LookupJoin<>(
                kind,
                ((DslGlobalTable<G, T>) Objects.requireNonNull(globalTable, "globalTable must not be null")).view(),
                Objects.requireNonNull(keySelector, "keySelector must not be null"),
                Objects.requireNonNull(joiner, "joiner must not be null"));
        DslNode node = add(kind, stream, stream.dsl.names.node(named, LEFT_JOIN), join.global());
        return new DslStream<>(stream.dsl, node, stream.keySerde, null, stream.rekeyed);
    }

    private static DslNode add(
            JoinKind kind, DslStream<?, ?> stream, String name, OperatorFactory<?, ?, ?, ?> factory) {
        DslNode node = stream.dsl.operator(name, List.of(stream.node), factory);
        return kind == JoinKind.INNER ? node : node.with(Trait.TAKES_NULL_KEYS);
    }

    private static final class Options<K, V, T> extends Joined<K, V, T> {
        Options(Joined<K, V, T> given) {
            super(given);
        }

        <VOut> KStream<K, VOut> join(
                JoinKind kind,
                DslStream<K, V> input,
                DslTable<K, T> table,
                ValueJoinerWithKey<? super K, ? super V, ? super T, ? extends VOut> joiner) {
            Dsl dsl = input.dsl;
            DslStream<K, V> stream = input.partitionedByKey(name, keySerde, leftValueSerde);
            dsl.copartition(List.of(stream.node, table.node));
            String nodeName = dsl.names.node(name, kind == JoinKind.INNER ? "KSTREAM-JOIN-" : LEFT_JOIN);
            TableView<K, T> view = table.origin.view();
            LookupJoin<K, V, K, T, VOut> join = new LookupJoin<>(
                    kind, view, (key, value) -> key, (key, sameKey, value, found) -> joiner.apply(key, value, found));
            Serde<K> keys = keySerde == null ? stream.keySerde : keySerde;

            DslNode node;
            if (gracePeriod == null) {
                node = add(kind, stream, nodeName, join.atOnce().timed(Timing.NONE.lookingUp(table.node.name)));
            } else {
                long graceMs = Durations.millis(gracePeriod, "gracePeriod");
                requireHistory(dsl, view, graceMs);
                String buffer = nodeName + "-Buffer";
                if (name == null) {
                    dsl.names.unnamedStore(buffer, true);
                }
                node = add(
                                kind,
                                stream,
                                nodeName,
                                join.afterGrace(
                                                graceMs,
                                                buffer,
                                                keys,
                                                leftValueSerde == null ? stream.valueSerde : leftValueSerde)
                                        .timed(LookupJoin.timing(graceMs, buffer)
                                                .lookingUp(table.node.name)))
                        .bringing(Stores.keyValueStoreBuilder(
                                BuiltInSupplier.graceBuffer(buffer), Serdes.ByteArray(), Serdes.ByteArray()));
            }
            return new DslStream<>(dsl, node.using(view.stores()), keys, null, false);
        }

        private static void requireVersioned(TableView<?, ?> table) {
            if (!table.isVersioned()) {
                throw new IllegalArgumentException("A stream-table join with a grace period needs a versioned table.");
            }
        }

        private static void requireHistory(Dsl dsl, TableView<?, ?> table, long graceMs) {
            // As in Kafka Streams, a table that is derived from others is refused only by the build.
            if (table instanceof StoredView) {
                requireVersioned(table);
            }
            dsl.beforeWriting(() -> {
                requireVersioned(table);
                if (table.stores().stream()
                        .anyMatch(store -> dsl.historyRetentionsMs.getOrDefault(store, graceMs) < graceMs)) {
                    throw new IllegalArgumentException(
                            "The table's history must reach back as far as the join's grace period.");
                }
            });
        }
    }
}
