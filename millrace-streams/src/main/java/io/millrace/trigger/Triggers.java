package io.millrace.trigger;

import static java.util.Objects.requireNonNull;

import io.millrace.dsl.TriggerSteps;
import io.millrace.operator.window.Trigger;
import io.millrace.support.Durations;
import java.time.Duration;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * Decides when the results of a windowed aggregation are sent on.
 *
 * <pre>{@code
 * KTable<Windowed<String>, Long> counts = clicks.groupByKey().windowedBy(hours).count();
 * Triggers.earlyThenFinal(counts, Duration.ofSeconds(10), Named.as("hourly"))
 *         .foreach((window, result) -> dashboard.show(window, result));
 * }</pre>
 */
public final class Triggers {
    private Triggers() {}

    /**
     * Gives each window {@linkplain WindowResult.Early early} results while it is open, and a {@linkplain
     * WindowResult.Final final} one as soon as event time closes it.
     *
     * <p>Once in each interval of wall-clock time, every window that has been updated since its last result gets an early
     * one. A window that closes sooner gets only its final result. One that ceases to exist after it had a result is
     * {@linkplain WindowResult.Retracted retracted}. In a {@code TopologyTestDriver}, {@code advanceWallClockTime} makes
     * intervals pass.
     *
     * <p>Open windows are kept in a store of their own, which is persistent and logged if the aggregation's is. So a restart
     * loses no result, and repeats none unless it follows a crash under at-least-once.
     *
     * @param aggregates a table as {@code count()}, {@code reduce()} or {@code aggregate()} returned it, for time, sliding or
     *     session windows, without {@code EmitStrategy.onWindowClose()}
     * @param interval at least a millisecond
     * @param named names the node, and with the suffix {@code -store} its store
     * @param <K> the key without its window
     * @param <V> the aggregate
     * @return the results, with the table's key serde and no value serde. Each has the timestamp and headers of its window's
     *     latest update.
     * @throws IllegalArgumentException if the table or the interval is not as described
     */
    public static <K, V> KStream<Windowed<K>, WindowResult<V>> earlyThenFinal(
            KTable<Windowed<K>, V> aggregates, Duration interval, Named named) {
        long intervalMs = Durations.positiveMillis(interval, "interval");
        return TriggerSteps.earlyThenFinal(
                requireNonNull(aggregates, "aggregates must not be null"),
                intervalMs,
                requireNonNull(named, "named must not be null"),
                new Trigger.Results<V, WindowResult<V>>(
                        WindowResult.Early::new, WindowResult.Final::new, new WindowResult.Retracted<>()));
    }
}
