package io.millrace.runtime.query;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An answer of the brokers that many readers share. Its age counts from the question. It is asked for again at half
 * its life, so that busy readers never wait, and not at all while there are none.
 */
final class CachedAnswer<T> {
    private final long lifeNanos;
    private final LongSupplier nanoClock;
    private final Supplier<CompletableFuture<T>> question;
    private @Nullable Asked<T> latest;
    private @Nullable Asked<T> answered;

    private record Asked<T>(long atNanos, CompletableFuture<T> answer) {}

    CachedAnswer(long lifeNanos, LongSupplier nanoClock, Supplier<CompletableFuture<T>> question) {
        this.lifeNanos = lifeNanos;
        this.nanoClock = nanoClock;
        this.question = question;
    }

    /** The answer to a question that was put less than a life before this call. */
    synchronized CompletableFuture<T> get() {
        long now = nanoClock.getAsLong();
        if (latest != null && latest.answer().isDone() && !latest.answer().isCompletedExceptionally()) {
            answered = latest;
        }
        if (latest == null || now - latest.atNanos() >= lifeNanos / 2) {
            latest = new Asked<>(now, question.get());
        }
        return answered != null && now - answered.atNanos() < lifeNanos ? answered.answer() : latest.answer();
    }
}
