package io.millrace.examples.support;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * Undoes a run's steps in reverse order, also on Ctrl-C. The signal only asks the running thread to stop and then waits
 * for it, so that nothing is closed while it is in use.
 */
final class Cleanup implements AutoCloseable {
    private static final long SIGNAL_WAITS_SECONDS = 60;

    private final Deque<Runnable> steps = new ArrayDeque<>();
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private volatile boolean signalled;

    Cleanup() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            signalled = true;
            done.completeOnTimeout(false, SIGNAL_WAITS_SECONDS, TimeUnit.SECONDS)
                    .join();
        }));
    }

    void add(Runnable step) {
        steps.push(step);
    }

    void stopIfSignalled() {
        if (signalled) {
            throw new CancellationException();
        }
    }

    @Override
    public void close() {
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(Cleanup.class).warn("Could not clean up fully: {}", e.toString());
            }
        }
        done.complete(true);
    }
}
