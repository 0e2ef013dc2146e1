package io.millrace.operator.async;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs calls that block. Its threads end by themselves, so there is nothing to close. */
final class CallThreads {
    private static final int FIRST_JAVA_WITH_VIRTUAL_THREADS = 21;
    private static final long IDLE_SECONDS = 2;

    /** For threads that have answered and are not yet back in the pool. */
    private static final int SPARE_THREADS = 64;

    private CallThreads() {}

    static ExecutorService of(String node, int maxInFlight) {
        if (Runtime.version().feature() >= FIRST_JAVA_WITH_VIRTUAL_THREADS) {
            try {
                return (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Java 21 lacks virtual threads", e);
            }
        }
        AtomicInteger count = new AtomicInteger();
        // A call that ignores its interrupt keeps its thread past the time-out.
        int maxThreads = (int) Math.min(Integer.MAX_VALUE, 2L * maxInFlight + SPARE_THREADS);
        return new ThreadPoolExecutor(
                0,
                maxThreads,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                work -> {
                    Thread thread = new Thread(work, node + "-call-" + count.incrementAndGet());
                    thread.setDaemon(true);
                    return thread;
                },
                (work, pool) -> {
                    throw new RejectedExecutionException(
                            "All %d threads of %s are stuck in calls that have timed out. Give the client a time-out of its own."
                                    .formatted(maxThreads, node));
                });
    }
}
