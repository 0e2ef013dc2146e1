package io.millrace.dsl;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.Grouped;
import org.jspecify.annotations.Nullable;

/** Reads a {@link Grouped}. Whatever the user left out is null. */
final class Grouping<K, V> extends Grouped<K, V> {
    Grouping(Grouped<K, V> grouped) {
        super(grouped);
    }

    @Nullable
    String name() {
        return name;
    }

    @Nullable
    Serde<K> keySerde() {
        return keySerde;
    }

    @Nullable
    Serde<V> valueSerde() {
        return valueSerde;
    }
}
