package io.millrace.kafka;

import io.millrace.support.Causes;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InterruptException;

/** Takes the results of calls to the cluster, and throws their failures as what they are. */
public final class Futures {
    private Futures() {}

    public static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw unwrap(e);
        }
    }

    /** Waits for a result or a failure, but no longer than this. */
    public static boolean isDoneWithin(Future<?> future, long timeoutMs) {
        try {
            future.get(timeoutMs, TimeUnit.MILLISECONDS);
            return true;
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException | TimeoutException e) {
            return future.isDone();
        }
    }

    /** Whether the failure, or any of its causes, is of this type. */
    public static boolean causedBy(Throwable failure, Class<? extends Throwable> type) {
        return Causes.of(failure).stream().anyMatch(type::isInstance);
    }

    /** The last of its causes, or the failure itself. */
    public static Throwable rootOf(Throwable failure) {
        List<Throwable> causes = Causes.of(failure);
        return causes.get(causes.size() - 1);
    }

    /** The failure of a stage, without the wrappers of its future. */
    public static RuntimeException unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause != null && (failure instanceof CompletionException || failure instanceof ExecutionException)) {
            return unwrap(cause);
        }
        return failure instanceof RuntimeException unchecked ? unchecked : new KafkaException(failure);
    }

    static <T> CompletableFuture<T> of(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture();
    }

    /** Ends once all have, and fails if any has. */
    public static <K, V> CompletableFuture<Map<K, V>> gather(Map<K, CompletableFuture<V>> futures) {
        return gather(futures, future -> future, failure -> false);
    }

    /** Gathers the results, leaving out those whose failure is tolerated. */
    static <K, V> CompletableFuture<Map<K, V>> gather(
            Map<K, KafkaFuture<V>> futures, Predicate<RuntimeException> tolerated) {
        return gather(futures, Futures::of, tolerated);
    }

    private static <K, F, V> CompletableFuture<Map<K, V>> gather(
            Map<K, F> futures, Function<F, CompletableFuture<V>> stage, Predicate<RuntimeException> tolerated) {
        Map<K, V> results = Collections.synchronizedMap(new HashMap<>());
        return CompletableFuture.allOf(futures.entrySet().stream()
                        .map(entry -> stage.apply(entry.getValue()).handle((value, failure) -> {
                            if (failure != null && !tolerated.test(unwrap(failure))) {
                                throw unwrap(failure);
                            }
                            return failure == null && results.put(entry.getKey(), value) == null;
                        }))
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> results);
    }
}
