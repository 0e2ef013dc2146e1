package io.millrace.task;

import org.jspecify.annotations.Nullable;

/**
 * The thread that last ran a task. A write or a forward from any other would race with the task's commits, and could be
 * lost without a trace.
 */
final class OwnerThread {
    // Not volatile: a thread only asks whether it is the owner, and it has written that itself.
    private @Nullable Thread thread;

    void claim() {
        if (!isCurrent()) {
            thread = Thread.currentThread();
        }
    }

    /** For any thread, which may see an earlier owner. */
    @Nullable
    Thread last() {
        return thread;
    }

    /** The kind and the name say what was called, such as a store. */
    void require(String kind, String name) {
        if (!isCurrent()) {
            throw new IllegalStateException(
                    ("%s %s was used on the thread %s, but only its task's thread may write or forward. "
                                    + "Put the result in a concurrent queue, and take it from there in process() or a punctuator.")
                            .formatted(kind, name, Thread.currentThread().getName()));
        }
    }

    @SuppressWarnings("ReferenceEquality") // This runs for each write, and a thread equals only itself.
    private boolean isCurrent() {
        return thread == Thread.currentThread();
    }
}
