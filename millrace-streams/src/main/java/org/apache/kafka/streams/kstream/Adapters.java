package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.util.function.BiFunction;
import java.util.function.Function;

/** Widens a user's function to the form that the full overload takes. A null one is refused before it is hidden. */
final class Adapters {
    private Adapters() {}

    static <K, V> Predicate<K, V> not(Predicate<? super K, ? super V> predicate) {
        requireNonNull(predicate, "predicate must not be null");
        return (key, value) -> !predicate.test(key, value);
    }

    static <K, V, R> ValueMapperWithKey<K, V, R> withKey(ValueMapper<? super V, ? extends R> mapper) {
        requireNonNull(mapper, "mapper must not be null");
        return (key, value) -> mapper.apply(value);
    }

    static <K, V1, V2, R> ValueJoinerWithKey<K, V1, V2, R> withKey(
            ValueJoiner<? super V1, ? super V2, ? extends R> joiner) {
        requireNonNull(joiner, "joiner must not be null");
        return (key, left, right) -> joiner.apply(left, right);
    }

    static <K, V, R> BiFunction<K, V, R> withKey(Function<? super V, ? extends R> foreignKeyExtractor) {
        requireNonNull(foreignKeyExtractor, "foreignKeyExtractor must not be null");
        return (key, value) -> foreignKeyExtractor.apply(value);
    }

    static <K1, K2, V1, V2, R> ValueJoinerWithStreamAndMappedKey<K1, K2, V1, V2, R> withBothKeys(
            ValueJoiner<? super V1, ? super V2, ? extends R> joiner) {
        requireNonNull(joiner, "joiner must not be null");
        return (streamKey, tableKey, left, right) -> joiner.apply(left, right);
    }

    static <K1, K2, V1, V2, R> ValueJoinerWithStreamAndMappedKey<K1, K2, V1, V2, R> withBothKeys(
            ValueJoinerWithKey<? super K1, ? super V1, ? super V2, ? extends R> joiner) {
        requireNonNull(joiner, "joiner must not be null");
        return (streamKey, tableKey, left, right) -> joiner.apply(streamKey, left, right);
    }
}
