package io.millrace.api;

import io.millrace.dsl.OwnSteps;
import io.millrace.operator.async.CallRule;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;

/**
 * Calls another system for each record, without holding up the stream thread.
 *
 * <pre>{@code
 * KStream<String, Priced> priced = Async.mapValues(orders, (id, order) -> prices.quote(order), 500, Named.as("quote"));
 * }</pre>
 *
 * <p>Calls for different keys overlap. Those for one key run one after another, and their results keep their order.
 * Records without a key have no order. A re-keyed stream is repartitioned first. A result has its record's key, timestamp
 * and headers, and windows further down wait for it.
 *
 * <p>No commit, rebalance or close waits for a call. Records without a result are committed to the store {@code
 * <name>-pending}, with the stream's serdes, and the task's next owner calls again. So a call can be made more than once,
 * while under exactly-once its result takes effect once. Give the other system the token to make the call itself safe to repeat.
 *
 * <p>A call that fails or times out is retried as {@link AsyncOptions} says. Then its record goes to the {@code
 * processing.exception.handler}.
 */
public final class Async {
    /**
     * A call that returns at once. It runs on the stream thread.
     *
     * @param <K> the key
     * @param <V> the value
     * @param <R> the result
     */
    @FunctionalInterface
    public interface Call<K, V, R> {
        /**
         * The token is a UUID that is the same whenever the call is repeated for this record, and differs for any other.
         * A record that comes of a cache, a buffer or a punctuator has no certain place in the input, so its token
         * also depends on its key and value.
         */
        CompletionStage<R> start(K key, V value, String token) throws Exception;
    }

    /**
     * A call that waits for its answer. Many run at once, on other threads than the stream's.
     *
     * @param <K> the key
     * @param <V> the value
     * @param <R> the result
     */
    @FunctionalInterface
    public interface Blocking<K, V, R> {
        /** Is interrupted at its time-out, and when its task closes. */
        R call(K key, V value) throws Exception;
    }

    /**
     * As {@link Blocking}, with the token of {@link Call}.
     *
     * @param <K> the key
     * @param <V> the value
     * @param <R> the result
     */
    @FunctionalInterface
    public interface BlockingWithToken<K, V, R> {
        /** Is interrupted at its time-out, and when its task closes. */
        R call(K key, V value, String token) throws Exception;
    }

    private Async() {}

    /**
     * Replaces each value with the result of a call, under the {@linkplain AsyncOptions#maxInFlight default options}.
     *
     * @param call runs on the stream thread, and so must return at once
     * @param maxInFlight how many calls the whole instance may have open
     */
    public static <K, V, R> KStream<K, R> mapValues(
            KStream<K, V> stream, BiFunction<K, V, CompletionStage<R>> call, int maxInFlight, Named named) {
        return mapValues(stream, call, AsyncOptions.maxInFlight(maxInFlight), named);
    }

    /** The same, with a time-out, retries or serdes of your choice. */
    public static <K, V, R> KStream<K, R> mapValues(
            KStream<K, V> stream, BiFunction<K, V, CompletionStage<R>> call, AsyncOptions<K, V> options, Named named) {
        required(call);
        return add(stream, (key, value, token) -> call.apply(key, value), false, options, named);
    }

    /** The same, for a call that takes a token. */
    public static <K, V, R> KStream<K, R> mapValues(
            KStream<K, V> stream, Call<K, V, R> call, AsyncOptions<K, V> options, Named named) {
        required(call);
        return add(stream, (key, value, token) -> call.start(key, value, token.get()), false, options, named);
    }

    /**
     * For code that blocks, such as JDBC. Each call gets a virtual thread from Java 21 on, and before that a thread of a
     * pool. In a {@code TopologyTestDriver} it runs on the test's thread.
     */
    public static <K, V, R> KStream<K, R> mapValuesBlocking(
            KStream<K, V> stream, Blocking<K, V, R> call, int maxInFlight, Named named) {
        return mapValuesBlocking(stream, call, AsyncOptions.maxInFlight(maxInFlight), named);
    }

    /** The same, with a time-out, retries or serdes of your choice. */
    public static <K, V, R> KStream<K, R> mapValuesBlocking(
            KStream<K, V> stream, Blocking<K, V, R> call, AsyncOptions<K, V> options, Named named) {
        required(call);
        return add(
                stream,
                (key, value, token) -> CompletableFuture.completedFuture(call.call(key, value)),
                true,
                options,
                named);
    }

    /** The same, for a call that takes a token. */
    public static <K, V, R> KStream<K, R> mapValuesBlocking(
            KStream<K, V> stream, BlockingWithToken<K, V, R> call, AsyncOptions<K, V> options, Named named) {
        required(call);
        return add(
                stream,
                (key, value, token) -> CompletableFuture.completedFuture(call.call(key, value, token.get())),
                true,
                options,
                named);
    }

    private static void required(Object call) {
        Objects.requireNonNull(call, "call must not be null");
    }

    private static <K, V, R> KStream<K, R> add(
            KStream<K, V> stream,
            CallRule.Call<K, V, R> call,
            boolean blocks,
            AsyncOptions<K, V> options,
            Named named) {
        Objects.requireNonNull(stream, "stream must not be null");
        Objects.requireNonNull(options, "options must not be null");
        CallRule<K, V, R> rule = new CallRule<>(
                call,
                blocks,
                options.maxInFlight,
                options.timeoutMs,
                options.retries,
                options.firstBackoffMs,
                options.maxBackoffMs,
                options.isRetriable);
        return OwnSteps.async(stream, rule, options.keySerde, options.valueSerde, named);
    }
}
