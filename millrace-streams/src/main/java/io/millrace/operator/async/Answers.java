package io.millrace.operator.async;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Carries the outcomes of calls from any thread to their task's. It holds at most one for each attempt. */
final class Answers<R> {
    /** One try of one call. The user's stage may keep it for ever, so it lets go of the record once it is over. */
    static final class Attempt<R> {
        final long startedAtMs;

        /** Null once the task has dealt with it. */
        @Nullable
        PendingRecord record;

        /** Set while a call that blocks can be interrupted. */
        @Nullable
        Future<?> thread;

        @Nullable
        R result;

        @Nullable
        Throwable failure;

        Attempt(PendingRecord record, long startedAtMs) {
            this.record = record;
            this.startedAtMs = startedAtMs;
        }
    }

    private final Queue<Attempt<R>> answered = new ConcurrentLinkedQueue<>();

    /** Rises only after an answer is in the queue. */
    private final AtomicInteger count = new AtomicInteger();

    private final Runnable waker;

    Answers(Runnable waker) {
        this.waker = waker;
    }

    /** Makes the call, and has its outcome arrive here however it ends. */
    void await(Attempt<R> attempt, Callable<CompletionStage<? extends R>> call) {
        try {
            Objects.requireNonNull(call.call(), "The call returned null in place of a CompletionStage.")
                    .whenComplete((result, failure) -> add(attempt, result, failure));
        } catch (Exception e) {
            add(attempt, null, e);
        }
    }

    void add(Attempt<R> attempt, @Nullable R result, @Nullable Throwable failure) {
        attempt.result = result;
        attempt.failure = failure;
        answered.add(attempt);
        if (count.getAndIncrement() == 0) {
            waker.run();
        }
    }

    boolean hasAny() {
        return count.get() > 0;
    }

    Attempt<R> take() {
        count.decrementAndGet();
        return answered.remove();
    }
}
