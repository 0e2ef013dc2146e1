package io.millrace.api;

import io.millrace.operator.timer.KeyedTimers;
import io.millrace.support.Durations;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;

/**
 * The timers of one {@link TimerProcessor} in one task. Each has a key and a name.
 *
 * <pre>{@code
 * orders.process(Timers.processor(PaymentDeadline::new), Named.as("deadline"), "open-orders");
 * }</pre>
 *
 * <p>Timers are state, in the stores {@code <name>-timers} and {@code <name>-schedule}. They survive a crash and a move, fire
 * once under exactly-once, and spill to disk. Those of one clock fire in the order of their times, with commits between them.
 * One that is set to a time which has passed fires after the current record or callback.
 *
 * @param <K> the key
 */
public final class Timers<K> {
    private final KeyedTimers<K> timers;

    Timers(KeyedTimers<K> timers) {
        this.timers = timers;
    }

    /**
     * Makes a supplier for {@code KStream.process} or {@code Topology.addProcessor}. Timers' keys are stored with the
     * stream's key serde, or else the default. As with any processor, repartition a re-keyed stream first.
     */
    public static <K, V, KOut, VOut> ProcessorSupplier<K, V, KOut, VOut> processor(
            TimerProcessor.Supplier<K, V, KOut, VOut> supplier) {
        return new TimerNodes<>(Objects.requireNonNull(supplier, "supplier must not be null"), null);
    }

    /** The same, where neither the stream nor the settings have a serde for the keys. */
    public static <K, V, KOut, VOut> ProcessorSupplier<K, V, KOut, VOut> processor(
            TimerProcessor.Supplier<K, V, KOut, VOut> supplier, Serde<K> keySerde) {
        return new TimerNodes<>(
                Objects.requireNonNull(supplier, "supplier must not be null"),
                Objects.requireNonNull(keySerde, "keySerde must not be null"));
    }

    /**
     * Sets a timer by event time, in place of any with this key and name. It fires before the task processes a record of
     * that time or later. If its task is quiet, it fires when a window further down would otherwise close without its result.
     *
     * <p>Behind a repartition it waits for the watermark instead, and later records can come first. Compare a record's
     * time with {@link #get} before you cancel or replace a timer that may be due.
     *
     * @param name of up to 255 bytes
     */
    public void set(K key, String name, Instant time) {
        timers.set(key, name, Durations.millis(time, "time"), false);
    }

    /** The same by the wall clock, which {@code context.currentSystemTimeMs()} shows. It fires also while no record comes. */
    public void setWallClock(K key, String name, Instant time) {
        timers.set(key, name, Durations.millis(time, "time"), true);
    }

    /** Removes a timer, and returns whether it was set. */
    public boolean cancel(K key, String name) {
        return timers.cancel(key, name);
    }

    /** The time of a timer, if it is set. */
    public Optional<Instant> get(K key, String name) {
        OptionalLong timeMs = timers.timeOf(key, name);
        return timeMs.isPresent() ? Optional.of(Instant.ofEpochMilli(timeMs.getAsLong())) : Optional.empty();
    }
}
