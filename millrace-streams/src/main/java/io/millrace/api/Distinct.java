package io.millrace.api;

import io.millrace.dsl.OwnSteps;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;

/**
 * Removes duplicates from a stream.
 *
 * <pre>{@code
 * KStream<String, Order> once = Distinct.by(orders, (customer, order) -> order.id(), Serdes.String(), Duration.ofHours(1), Named.as("once"));
 * }</pre>
 *
 * <p>A record is a duplicate if one with the same key and id has passed whose timestamp is less than {@code within} away.
 * Duplicates do not prolong that time. A record that comes again, after a crash or a rewind, is not its own duplicate. One
 * that is further behind event time than {@code within} may pass although it is a duplicate.
 *
 * <p>The ids are in the store {@code <name>-ids}. A re-keyed stream is repartitioned first.
 */
public final class Distinct {
    /** Three times this still fits a long. */
    private static final long FOREVER_MS = Long.MAX_VALUE / 4;

    private Distinct() {}

    /**
     * Passes the first record of each id within each key. Records without a key are compared within their partition.
     *
     * @param id a record for which it returns null always passes
     */
    public static <K, V, I> KStream<K, V> by(
            KStream<K, V> stream, BiFunction<K, V, I> id, Serde<I> idSerde, Duration within, Named named) {
        return OwnSteps.distinct(
                Objects.requireNonNull(stream, "stream must not be null"),
                Objects.requireNonNull(id, "id must not be null"),
                Objects.requireNonNull(idSerde, "idSerde must not be null"),
                millis(within),
                named);
    }

    /** Passes the first record of each key, and all that have none. */
    public static <K, V> KStream<K, V> byKey(KStream<K, V> stream, Duration within, Named named) {
        return OwnSteps.distinct(
                Objects.requireNonNull(stream, "stream must not be null"),
                null,
                Serdes.ByteArray(),
                millis(within),
                named);
    }

    private static long millis(Duration within) {
        return Math.min(FOREVER_MS, Durations.positiveMillis(within, "within"));
    }
}
