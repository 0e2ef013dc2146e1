package io.millrace.api;

import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * How {@link Async} makes its calls. Each {@code with} method returns a changed copy.
 *
 * @param <K> the stream's key
 * @param <V> the stream's value
 */
public final class AsyncOptions<K, V> {
    final int maxInFlight;
    final @Nullable Serde<K> keySerde;
    final @Nullable Serde<V> valueSerde;
    long timeoutMs = 30_000;
    int retries = 2;
    long firstBackoffMs = 100;
    long maxBackoffMs = 10_000;
    Predicate<? super Exception> isRetriable = failure -> true;

    private AsyncOptions(int maxInFlight, @Nullable Serde<K> keySerde, @Nullable Serde<V> valueSerde) {
        this.maxInFlight = maxInFlight;
        this.keySerde = keySerde;
        this.valueSerde = valueSerde;
    }

    /**
     * A time-out of 30 s, and two retries of any failure, after 100 and 200 ms.
     *
     * @param maxInFlight how many calls the whole instance may have open
     */
    public static <K, V> AsyncOptions<K, V> maxInFlight(int maxInFlight) {
        require(maxInFlight >= 1, "maxInFlight must be at least 1.");
        return new AsyncOptions<>(maxInFlight, null, null);
    }

    /** After this time an attempt fails with a {@link java.util.concurrent.TimeoutException}, and its answer is ignored. */
    public <K1 extends K, V1 extends V> AsyncOptions<K1, V1> withTimeout(Duration timeout) {
        AsyncOptions<K1, V1> copy = copy();
        copy.timeoutMs = Durations.positiveMillis(timeout, "timeout");
        return copy;
    }

    /** How often a failed call is made again. The count starts anew when the task moves. */
    public <K1 extends K, V1 extends V> AsyncOptions<K1, V1> withRetries(int count) {
        require(count >= 0, "The number of retries must not be negative.");
        AsyncOptions<K1, V1> copy = copy();
        copy.retries = count;
        return copy;
    }

    /** The pause before the first retry, which doubles for each further one up to {@code max}. */
    public <K1 extends K, V1 extends V> AsyncOptions<K1, V1> withBackoff(Duration first, Duration max) {
        AsyncOptions<K1, V1> copy = copy();
        copy.firstBackoffMs = Durations.nonNegativeMillis(first, "first");
        copy.maxBackoffMs = Durations.nonNegativeMillis(max, "max");
        require(copy.firstBackoffMs <= copy.maxBackoffMs, "The first back-off must not exceed the longest.");
        return copy;
    }

    /** Retries only the failures that pass this test. */
    public <K1 extends K, V1 extends V> AsyncOptions<K1, V1> withRetryIf(Predicate<? super Exception> test) {
        AsyncOptions<K1, V1> copy = copy();
        copy.isRetriable = Objects.requireNonNull(test, "test must not be null");
        return copy;
    }

    /** For a stream that has lost its serdes, as after {@code mapValues}. Null keeps the stream's, or else the default. */
    public <K1, V1> AsyncOptions<K1, V1> withSerdes(@Nullable Serde<K1> keys, @Nullable Serde<V1> values) {
        AsyncOptions<K1, V1> copy = new AsyncOptions<>(maxInFlight, keys, values);
        copy.timeoutMs = timeoutMs;
        copy.retries = retries;
        copy.firstBackoffMs = firstBackoffMs;
        copy.maxBackoffMs = maxBackoffMs;
        copy.isRetriable = isRetriable;
        return copy;
    }

    /** Java infers Object for the start of a chain. Each link may narrow that, so that the last takes the stream's types. */
    @SuppressWarnings("unchecked")
    private <K1 extends K, V1 extends V> AsyncOptions<K1, V1> copy() {
        return (AsyncOptions<K1, V1>) withSerdes(keySerde, valueSerde);
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
