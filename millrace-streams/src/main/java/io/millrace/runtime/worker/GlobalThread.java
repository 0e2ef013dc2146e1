package io.millrace.runtime.worker;

import io.millrace.runtime.Shared;
import io.millrace.runtime.lifecycle.InstanceThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Runs the {@link GlobalWorker} until it is stopped or fails. */
public final class GlobalThread implements AutoCloseable {
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    public final Thread thread;
    private final Shared shared;
    private final GlobalWorker worker;
    private final Consumer<Throwable> onFailure;
    private volatile boolean stopping;

    public GlobalThread(String clientId, Shared shared, Object owner, Consumer<Throwable> onFailure) {
        this.shared = shared;
        this.worker = new GlobalWorker(shared);
        this.onFailure = onFailure;
        this.thread = new InstanceThread(owner, clientId + "-GlobalStreamThread", this::run);
    }

    public void stop() {
        stopping = true;
    }

    private void run() {
        try {
            while (!stopping) {
                worker.runOnce(shared.clock.getAsLong());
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
