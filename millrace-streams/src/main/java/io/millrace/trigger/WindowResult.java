package io.millrace.trigger;

/**
 * What a {@linkplain Triggers trigger} says about one key's window. Each result replaces the earlier ones of that window.
 *
 * @param <V> the aggregate
 */
public sealed interface WindowResult<V> {
    /**
     * The aggregate so far, of a window that is still open.
     *
     * @param value never null
     * @param <V> the aggregate
     */
    record Early<V>(V value) implements WindowResult<V> {}

    /**
     * The aggregate of a window that has closed.
     *
     * @param value never null
     * @param <V> the aggregate
     */
    record Final<V>(V value) implements WindowResult<V> {}

    /**
     * Withdraws the earlier results of a window that no longer exists: a session has become part of a longer one, or the
     * aggregator has returned null.
     *
     * @param <V> the aggregate
     */
    record Retracted<V>() implements WindowResult<V> {}
}
