package io.millrace.api;

import io.millrace.support.Lossless;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;

/**
 * A serde that reads back just what it has written, so that Millrace may keep its aggregates as objects between updates. It
 * serializes them when they are committed, emitted or read by anything but their aggregator.
 *
 * <pre>{@code
 * orders.groupByKey().aggregate(Profile::new, Profile::add, Materialized.with(keys, LosslessSerde.of(profiles)));
 * }</pre>
 *
 * <p>Wrap a serde with {@link #of}, or let its class implement this interface. By that you promise:
 *
 * <ul>
 *   <li>The serde writes every value, ignores headers, returns a new object each time, and may be used by several threads.
 *   <li>An aggregator keeps no reference to what it returns. It may change its argument. If the aggregate's class is
 *       mutable, queries of the task wait while the aggregator runs, so it must neither block nor make queries itself.
 * </ul>
 *
 * @param <T> what it reads and writes
 */
public interface LosslessSerde<T> extends Serde<T>, Lossless {
    /** The same serde, declared lossless. It writes the same bytes, so it can be adopted or dropped at any restart. */
    static <T> LosslessSerde<T> of(Serde<T> serde) {
        Objects.requireNonNull(serde, "serde must not be null");
        return new LosslessSerde<>() {
            @Override
            public void configure(Map<String, ?> settings, boolean isKey) {
                serde.configure(settings, isKey);
            }

            @Override
            public Serializer<T> serializer() {
                return serde.serializer();
            }

            @Override
            public Deserializer<T> deserializer() {
                return serde.deserializer();
            }

            @Override
            public void close() {
                serde.close();
            }
        };
    }
}
