package io.millrace.api;

import org.apache.kafka.streams.processor.ConnectedStoreProvider;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * A processor that has {@link Timers}. All its methods are called on the stream thread, one at a time.
 *
 * @param <K> the key of its input and of its timers
 * @param <V> the value of its input
 * @param <KOut> the key that it forwards
 * @param <VOut> the value that it forwards
 */
public interface TimerProcessor<K, V, KOut, VOut> {
    /** Called once for each task, whose stores and timers have been restored. */
    void init(ProcessorContext<KOut, VOut> context, Timers<K> timers);

    /** Called for each record, after the event-time timers that its timestamp makes due. */
    void process(Record<K, V> record);

    /** May use stores, forward and set timers. What it throws goes to the {@code processing.exception.handler}. */
    void onTimer(Timer<K> timer);

    /** Called once, when the task stops. */
    default void close() {}

    /**
     * Makes a processor for each task, and may bring its stores.
     *
     * @param <K> the key of its input and of its timers
     * @param <V> the value of its input
     * @param <KOut> the key that it forwards
     * @param <VOut> the value that it forwards
     */
    @FunctionalInterface
    interface Supplier<K, V, KOut, VOut> extends ConnectedStoreProvider {
        /** Returns a new one at each call. */
        TimerProcessor<K, V, KOut, VOut> get();
    }
}
