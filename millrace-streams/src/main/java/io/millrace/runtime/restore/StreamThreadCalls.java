package io.millrace.runtime.restore;

import io.millrace.kafka.Futures;
import io.millrace.runtime.thread.Mailbox;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a state updater call the application's serdes on its stream thread, between two batches. With one stream thread
 * they need not be safe for two.
 */
final class StreamThreadCalls {
    private final Mailbox mailbox;
    private final Thread streamThread = Thread.currentThread();
    private @Nullable Runnable latest;
    private boolean closed;

    /** For the stream thread, whose mailbox this is. */
    StreamThreadCalls(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    /** Waits for the result. */
    <T> T call(Supplier<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        AtomicBoolean begun = new AtomicBoolean();
        Runnable once = () -> {
            if (begun.compareAndSet(false, true)) {
                var unused = result.completeAsync(work, Runnable::run);
            }
        };
        if (streamThread.equals(Thread.currentThread()) || !post(once)) {
            once.run();
        }
        try {
            return Futures.await(result);
        } finally {
            forget();
        }
    }

    private synchronized boolean post(Runnable call) {
        if (!closed) {
            latest = call;
            mailbox.post(call);
        }
        return !closed;
    }

    private synchronized void forget() {
        latest = null;
    }

    /** For the stream thread, once it reads no more mail and only waits for the updater to stop. */
    synchronized void close() {
        closed = true;
        if (latest != null) {
            latest.run();
        }
    }
}
