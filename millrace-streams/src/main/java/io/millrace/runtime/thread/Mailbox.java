package io.millrace.runtime.thread;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongFunction;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * What other threads ask of one thread, in order. A message that is waiting already is not added again, so a signal
 * that is always the same object takes one place however often it is posted.
 */
public final class Mailbox {
    private final Set<Runnable> messages = new LinkedHashSet<>();
    private @Nullable Runnable waker;

    /** From any thread. */
    public synchronized void post(Runnable message) {
        messages.add(message);
        notifyAll();
        if (waker != null) {
            waker.run();
            waker = null;
        }
    }

    /** Runs the messages on the owner's thread. If one throws, the rest wait for the next call. */
    public void drain() {
        for (Runnable message = next(); message != null; message = next()) {
            message.run();
        }
    }

    /** Takes the first message, if there is one. */
    public synchronized @Nullable Runnable next() {
        if (messages.isEmpty()) {
            return null;
        }
        Runnable first = messages.iterator().next();
        messages.remove(first);
        return first;
    }

    /**
     * Lets the owner wait for something else, such as a consumer's poll, without missing a message.
     *
     * @param call is given how long it may wait, which is 0 if there is a message
     * @param wakeUp makes that call return
     */
    public <T> T during(long waitMs, LongFunction<T> call, Runnable wakeUp) {
        boolean waits;
        synchronized (this) {
            waits = waitMs > 0 && messages.isEmpty();
            waker = waits ? wakeUp : null;
        }
        try {
            return call.apply(waits ? waitMs : 0);
        } finally {
            synchronized (this) {
                waker = null;
            }
        }
    }

    /** Returns once there is a message or the time is up, and rarely before. */
    @SuppressWarnings("WaitNotInLoop") // The owner's loop takes another step either way.
    public synchronized void await(long waitMs) {
        if (waitMs > 0 && messages.isEmpty()) {
            try {
                wait(waitMs);
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }
    }

    public synchronized boolean isEmpty() {
        return messages.isEmpty();
    }
}
