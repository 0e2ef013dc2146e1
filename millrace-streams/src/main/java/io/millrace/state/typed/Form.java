package io.millrace.state.typed;

import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.jspecify.annotations.Nullable;

/**
 * How a store hands out its values: bare, or together with a timestamp or headers.
 *
 * @param <V> what the value serde handles
 * @param <U> what the user puts and gets
 */
record Form<V, U>(
        Wrapper<V, U> wrapper,
        Function<U, @Nullable V> value,
        ToLongFunction<U> timestampMs,
        Function<U, Headers> headers) {
    static final long NO_TIMESTAMP = -1;

    static <V> Form<V, V> plain() {
        return new Form<>(
                (value, timestampMs, headers) -> value,
                value -> value,
                value -> NO_TIMESTAMP,
                value -> new RecordHeaders());
    }

    static <V> Form<V, ValueAndTimestamp<V>> timestamped() {
        return new Form<>(
                (value, timestampMs, headers) -> ValueAndTimestamp.make(value, timestampMs),
                ValueAndTimestamp::value,
                ValueAndTimestamp::timestamp,
                value -> new RecordHeaders());
    }

    static <V> Form<V, ValueTimestampHeaders<V>> withHeaders() {
        return new Form<>(
                ValueTimestampHeaders::make,
                ValueTimestampHeaders::value,
                ValueTimestampHeaders::timestamp,
                ValueTimestampHeaders::headers);
    }

    static <V> Form<V, AggregationWithHeaders<V>> sessionWithHeaders() {
        return new Form<>(
                (value, timestampMs, headers) -> AggregationWithHeaders.make(value, headers),
                AggregationWithHeaders::aggregation,
                value -> NO_TIMESTAMP,
                AggregationWithHeaders::headers);
    }

    @FunctionalInterface
    interface Wrapper<V, U> {
        U wrap(V value, long timestampMs, Headers headers);
    }
}
