package io.millrace.state.memory;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/**
 * One store's write on another thread. It is started and awaited under the task's lock, and takes no lock itself. Whoever
 * needs it done before it has begun does it, so nobody waits for a busy pool.
 */
final class WriteBehind {
    private final Executor writers;
    private final AtomicReference<@Nullable Runnable> notBegun = new AtomicReference<>();
    private CompletableFuture<Void> outcome = CompletableFuture.completedFuture(null);

    WriteBehind(Executor writers) {
        this.writers = writers;
    }

    /** The one before must have been awaited. */
    void start(Runnable write) {
        outcome = CompletableFuture.runAsync(write, notBegun::set);
        writers.execute(this::runIfNotBegun);
    }

    private void runIfNotBegun() {
        Runnable write = notBegun.getAndSet(null);
        if (write != null) {
            write.run();
        }
    }

    /** After a failure this throws for good, since the rows count as written and a later batch would pass them over. */
    void await() {
        if (!outcome.isDone()) {
            runIfNotBegun();
        }
        try {
            outcome.join();
        } catch (CompletionException e) {
            throw new ProcessorStateException(
                    Objects.requireNonNull(e.getCause()).getMessage(), e.getCause());
        }
    }

    /** Throws if it has failed. */
    void check() {
        if (outcome.isDone()) {
            await();
        }
    }

    void awaitAnyOutcome() {
        runIfNotBegun();
        outcome.exceptionally(failure -> null).join();
    }
}
