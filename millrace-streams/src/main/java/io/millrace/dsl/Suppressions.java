package io.millrace.dsl;

import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Suppressed;

/** Holds a table's updates back. */
final class Suppressions {
    private Suppressions() {}

    static <K, V> KTable<K, V> suppress(DslTable<K, V> table, Suppressed<? super K> suppressed) {
        throw new UnsupportedOperationException("suppress");
    }
}
