package io.millrace.runtime.thread;

import java.util.function.LongSupplier;

/** Starts the threads that work beside the processing threads. */
public interface Threads {
    /** A thread that has been started. */
    interface Loop {
        /** Returns once its current step has ended. It takes no further one. */
        void stop();

        /** The same, but breaks off a call in which the step waits for Kafka. */
        void interrupt();
    }

    /**
     * Takes one step after another.
     *
     * @param step drains the mailbox, does some work and returns how long it can rest unless a message comes. It must not throw.
     */
    Loop start(String name, Mailbox mailbox, LongSupplier step);
}
