package io.millrace.runtime.worker;

import io.millrace.runtime.Services;
import io.millrace.runtime.thread.InstanceThreads;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Runs the {@link GlobalWorker} until it is stopped or fails. */
public final class GlobalThread implements AutoCloseable {
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    public final Thread thread;
    private final LongSupplier clock;

    private final GlobalWorker worker;
    private final Consumer<Throwable> onFailure;
    private volatile boolean stopping;

    public GlobalThread(String clientId, Services services, InstanceThreads threads, Consumer<Throwable> onFailure) {
        this.clock = services.clock();

        this.worker = new GlobalWorker(services);
        this.onFailure = onFailure;
        this.thread = threads.create(clientId + "-GlobalStreamThread", this::run);
    }

    public void stop() {
        stopping = true;
    }

    private void run() {
        try {
            while (!stopping) {
                worker.runOnce(clock.getAsLong());
                if (!worker.hasBegun()) {
                    LockSupport.parkNanos(IDLE_NANOS);
                }
            }
        } catch (Throwable failure) {
            onFailure.accept(failure);
        }
    }

    /** To be called once the thread has ended, and no task reads the stores any more. */
    @Override
    public void close() {
        worker.close();
    }
}
