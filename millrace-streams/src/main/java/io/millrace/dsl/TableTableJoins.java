package io.millrace.dsl;

import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.jspecify.annotations.Nullable;

/** Joins two tables on their key. */
final class TableTableJoins {
    private TableTableJoins() {}

    /** {@code materialization} is null if the user passed no options for a store. */
    static <K, L, R, VOut> KTable<K, VOut> join(
            JoinKind kind,
            DslTable<K, L> left,
            KTable<K, R> other,
            ValueJoiner<? super L, ? super R, ? extends VOut> joiner,
            Named named,
            @Nullable Materialization<K, VOut, ?> materialization) {
        throw new UnsupportedOperationException("Table-table joins");
    }
}
