package io.millrace.operator.async;

import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What to call for each record, and how.
 *
 * @param blocks whether the call needs a thread of its own
 * @param retries how often a failed call is made again
 */
public record CallRule<K, V, R>(
        Call<K, V, R> call,
        boolean blocks,
        int maxInFlight,
        long timeoutMs,
        int retries,
        long firstBackoffMs,
        long maxBackoffMs,
        Predicate<? super Exception> isRetriable) {

    /** The user's function. Like any of the DSL, it may be given a null key or value. */
    @FunctionalInterface
    public interface Call<K, V, R> {
        CompletionStage<? extends R> start(K key, V value, Supplier<String> token) throws Exception;
    }

    /** The pause after so many failures. */
    long backoffMs(int failures) {
        return (long) Math.min((double) maxBackoffMs, Math.scalb((double) firstBackoffMs, failures - 1));
    }
}
