package io.millrace.api;

import io.millrace.dsl.OwnSteps;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * Deletes the rows that have not been updated for some time, without scanning their store.
 *
 * <pre>{@code
 * KTable<String, Cart> live = Expiry.after(carts, Duration.ofDays(7), Named.as("stale-carts"));
 * }</pre>
 *
 * <p>By event time, a row expires once its task's time has reached the highest timestamp of its updates plus the age. That
 * happens before a record of that time is processed. Behind a repartition it also waits for the watermark. A timestamp
 * that is more than {@code millrace.future.tolerance.ms} ahead of the wall clock makes no row expire.
 *
 * <p>Expiry can be added to a store that has rows, and the age can change between runs. A row that has no timestamp
 * of its own, or goes by the wall clock, then counts as updated at that start. A table that has so far been restored
 * from its source topic, under {@code topology.optimization}, has its rows in no changelog, so that start is refused.
 */
public final class Expiry {
    private Expiry() {}

    /**
     * Has a table's rows expire by event time. Each leaves the store and its changelog, and its tombstone goes downstream
     * with the timestamp at which it expired.
     *
     * <p>A table from a topic, from {@code toTable} or from an aggregation loses the rows itself, also for its other users.
     * Any other, such as a filter or a join, is copied to the store {@code <name>-store}, and only the copy loses them.
     *
     * @throws IllegalArgumentException if the table is windowed or versioned, or expires already
     */
    public static <K, V> KTable<K, V> after(KTable<K, V> table, Duration age, Named named) {
        return ofTable(table, age, false, named);
    }

    /** The same by the wall clock, so also while no record comes. A tombstone has the task's event time. */
    public static <K, V> KTable<K, V> afterWallClock(KTable<K, V> table, Duration age, Named named) {
        return ofTable(table, age, true, named);
    }

    /**
     * Has the rows of a processor's store expire by event time. Add the result to the topology in place of the builder.
     *
     * @param store a builder from {@code Stores}
     */
    public static <S extends KeyValueStore<?, ?>> StoreBuilder<S> after(StoreBuilder<S> store, Duration age) {
        return new ExpiringStore<>(store, Durations.positiveMillis(age, "age"), false);
    }

    /** The same by the wall clock. */
    public static <S extends KeyValueStore<?, ?>> StoreBuilder<S> afterWallClock(StoreBuilder<S> store, Duration age) {
        return new ExpiringStore<>(store, Durations.positiveMillis(age, "age"), true);
    }

    private static <K, V> KTable<K, V> ofTable(KTable<K, V> table, Duration age, boolean byWallClock, Named named) {
        return OwnSteps.expiring(
                Objects.requireNonNull(table, "table must not be null"),
                Durations.positiveMillis(age, "age"),
                byWallClock,
                named);
    }
}
