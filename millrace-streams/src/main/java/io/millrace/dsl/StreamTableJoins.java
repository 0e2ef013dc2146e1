package io.millrace.dsl;

import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;

/** Joins a stream with a table or a global table. */
final class StreamTableJoins {
    private StreamTableJoins() {}

    static <K, V, T, VOut> KStream<K, VOut> join(
            JoinKind kind,
            DslStream<K, V> stream,
            KTable<K, T> table,
            ValueJoinerWithKey<? super K, ? super V, ? super T, ? extends VOut> joiner,
            Joined<K, V, T> joined) {
        throw new UnsupportedOperationException("Stream-table joins");
    }

    static <K, V, G, T, VOut> KStream<K, VOut> joinGlobal(
            JoinKind kind,
            DslStream<K, V> stream,
            GlobalKTable<G, T> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends G> keySelector,
            ValueJoinerWithStreamAndMappedKey<? super K, ? super G, ? super V, ? super T, ? extends VOut> joiner,
            Named named) {
        throw new UnsupportedOperationException("Joins with a global table");
    }
}
