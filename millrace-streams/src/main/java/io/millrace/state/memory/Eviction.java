package io.millrace.state.memory;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Frees one task's memory on behalf of any thread. That thread is not the one to suffer if this task's disk fails, so a
 * failure is kept for the task's next commit.
 *
 * <p>Both ways to run it take how many bytes are still to be freed, by the budget of the task that asked.
 */
final class Eviction {
    private final Collection<WriteBackRows<?>> views;
    private final TaskMemory memory;
    private final BooleanSupplier mayWrite;
    private @Nullable RuntimeException failure;

    /** The collection is the task's own, and grows as stores are opened. It and the condition are read under the task's lock. */
    Eviction(Collection<WriteBackRows<?>> views, TaskMemory memory, BooleanSupplier mayWrite) {
        this.views = views;
        this.memory = memory;
        this.mayWrite = mayWrite;
    }

    /** Holds the task's lock only to copy rows and to drop them, so that the task goes on while they are written. */
    void runBehind(LongSupplier excessBytes) {
        for (WriteBackStore store : largestFirst()) {
            if (!attempt(excessBytes, () -> store.spill().prepareEviction(store.progress.confirmed))) {
                return;
            }
            store.spill().awaitWrite();
            attempt(excessBytes, () -> store.evictLocked(excessBytes.getAsLong()));
        }
    }

    /** Holds the task's lock throughout, as back-pressure. */
    void runNow(LongSupplier excessBytes) {
        for (WriteBackStore store : largestFirst()) {
            attempt(excessBytes, () -> {
                store.spill().writeForEviction(store.progress.confirmed);
                store.evictLocked(excessBytes.getAsLong());
            });
        }
    }

    /** For the task's own thread, whose processor may catch the failure. The stores must then neither commit nor be written. */
    void runLocked(Runnable step) {
        checkLocked();
        try {
            step.run();
        } catch (RuntimeException e) {
            failure = e;
            throw e;
        }
    }

    boolean hasFailedLocked() {
        return failure != null;
    }

    void checkLocked() {
        if (failure != null) {
            throw failure;
        }
    }

    private List<WriteBackStore> largestFirst() {
        synchronized (memory) {
            return views.stream()
                    .map(view -> view.store)
                    .filter(store -> store.spills() && store.segments.cleanBytes() > 0)
                    .sorted(Comparator.comparingLong(store -> -store.segments.cleanBytes()))
                    .toList();
        }
    }

    /** Returns false if the step was not needed or not allowed. */
    private boolean attempt(LongSupplier excessBytes, Runnable step) {
        synchronized (memory) {
            if (failure != null || !mayWrite.getAsBoolean() || excessBytes.getAsLong() <= 0) {
                return false;
            }
            try {
                step.run();
            } catch (RuntimeException e) {
                failure = e;
            }
            memory.report();
            return true;
        }
    }
}
