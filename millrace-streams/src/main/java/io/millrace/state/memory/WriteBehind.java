package io.millrace.state.memory;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/**
 * One store's write on another thread. The write takes no lock, so it may be awaited with or without the task's. Whoever
 * needs it done before it has begun does it, so nobody waits for a busy pool.
 */
final class WriteBehind {
    private final Executor writers;
    private final AtomicReference<@Nullable Runnable> notBegun = new AtomicReference<>();
    private volatile CompletableFuture<Void> outcome = CompletableFuture.completedFuture(null);

    WriteBehind(Executor writers) {
        this.writers = writers;
    }

    /** Needs the task's lock, and the write before it must have ended. Follow it with {@link #handOver} or a wait. */
    void schedule(Runnable write) {
        outcome = CompletableFuture.runAsync(write, notBegun::set);
    }

    void handOver() {
        writers.execute(this::runIfNotBegun);
    }

    boolean hasEnded() {
        return outcome.isDone();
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

    void awaitAnyOutcome() {
        CompletableFuture<Void> awaited = outcome;
        runIfNotBegun();
        awaited.exceptionally(failure -> null).join();
    }
}
