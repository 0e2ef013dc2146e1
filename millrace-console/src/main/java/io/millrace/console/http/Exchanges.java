package io.millrace.console.http;

import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * The threads that serve requests. The JDK's server reads and writes on them without a time-out, and has one only as a
 * setting of the whole JVM. So a thread that has waited too long for its client is interrupted, which closes the
 * connection.
 */
final class Exchanges implements Executor, AutoCloseable {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
    /** While requests wait for a thread. A liveness probe may be among them, and by default allows a second. */
    private static final long CROWDED_PATIENCE_MS = 250;
    /** Beyond these, the server closes new connections. */
    private static final int MAX_QUEUED = 1_024;

    private final ThreadPoolExecutor pool;
    private final ScheduledExecutorService watchdog;
    /** Since when each thread has been waiting for its client. */
    private final Map<Thread, Long> waiting = new ConcurrentHashMap<>();

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with its executor.
    Exchanges(String name, int threads) {
        pool = new ThreadPoolExecutor(
                threads, threads, 30, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_QUEUED), Daemons.named(name));
        pool.allowCoreThreadTimeOut(true);
        watchdog = Executors.newSingleThreadScheduledExecutor(Daemons.named(name + "-Watchdog"));
        watchdog.scheduleWithFixedDelay(
                this::dropSlowClients, CROWDED_PATIENCE_MS, CROWDED_PATIENCE_MS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void execute(Runnable exchange) {
        pool.execute(() -> {
            waiting.put(Thread.currentThread(), System.nanoTime());
            try {
                exchange.run();
            } finally {
                waiting.remove(Thread.currentThread());
            }
        });
    }

    /** Runs the part of an exchange that is the console's own, and that no interrupt may reach: it reads stores. */
    <T> T unwatched(Supplier<T> work) {
        waiting.remove(Thread.currentThread());
        var unused = Thread.interrupted();
        try {
            return work.get();
        } finally {
            waiting.put(Thread.currentThread(), System.nanoTime());
        }
    }

    private void dropSlowClients() {
        boolean crowded = pool.getActiveCount() == pool.getMaximumPoolSize();
        long patience = crowded ? TimeUnit.MILLISECONDS.toNanos(CROWDED_PATIENCE_MS) : PATIENCE_NANOS;
        // Within the map's lock, so that no interrupt arrives after the thread has taken itself out.
        waiting.keySet()
                .forEach(candidate -> waiting.computeIfPresent(candidate, (thread, since) -> {
                    if (System.nanoTime() - since > patience) {
                        thread.interrupt();
                    }
                    return since;
                }));
    }

    @Override
    public void close() {
        watchdog.shutdownNow();
        pool.shutdown();
    }
}
