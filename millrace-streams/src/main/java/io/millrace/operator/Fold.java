package io.millrace.operator;

import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.Reducer;
import org.jspecify.annotations.Nullable;

/** How values become an aggregate, whatever the window: a count, a reduction, or one input of a cogroup. */
public record Fold<K, V, A>(Initializer<A> initializer, Aggregator<? super K, ? super V, A> aggregator) {
    public static <K, V> Fold<K, V, Long> count() {
        return new Fold<K, V, Long>(() -> 0L, (key, value, count) -> count + 1);
    }

    public static <K, V> Fold<K, V, V> reduce(Reducer<V> reducer) {
        return new Fold<K, V, V>(
                () -> null, (key, value, reduced) -> reduced == null ? value : reducer.apply(reduced, value));
    }

    /** The aggregate to go on from: the one that was found, or else a new one. That is null for a reduction. */
    public @Nullable A orInitial(@Nullable A found) {
        return found == null ? initializer.apply() : found;
    }

    /** May change the aggregate in place. */
    public @Nullable A add(K key, @Nullable V value, @Nullable A aggregate) {
        return aggregator.apply(key, value, aggregate);
    }
}
