package io.millrace.dsl;

import java.util.function.BiFunction;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.KeyValueStore;

/** Joins each row of a table with the row of another that it points at. */
final class ForeignKeyJoins {
    private ForeignKeyJoins() {}

    static <K, L, F, R, VOut> KTable<K, VOut> join(
            JoinKind kind,
            DslTable<K, L> left,
            KTable<F, R> other,
            BiFunction<? super K, ? super L, ? extends F> foreignKeyExtractor,
            ValueJoiner<? super L, ? super R, ? extends VOut> joiner,
            TableJoined<K, F> tableJoined,
            Materialized<K, VOut, KeyValueStore<Bytes, byte[]>> materialized) {
        throw new UnsupportedOperationException("Foreign-key joins");
    }
}
