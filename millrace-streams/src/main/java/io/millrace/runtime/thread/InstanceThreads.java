package io.millrace.runtime.thread;

import java.util.function.LongSupplier;
import org.apache.kafka.common.errors.InterruptException;

/** Runs each loop on a thread of its own, which belongs to one instance. */
public final class InstanceThreads implements Threads {
    @Override
    public Loop start(String name, Mailbox mailbox, LongSupplier step) {
        ThreadLoop loop = new ThreadLoop(name, mailbox, step);
        loop.thread.start();
        return loop;
    }

    /** A thread that the instance waits for as it closes. */
    public Thread create(String name, Runnable body) {
        return new Own(name, body);
    }

    /** Whether the calling thread is one of those, which must therefore never wait for the close. */
    public boolean includeCurrent() {
        return Thread.currentThread() instanceof Own current && current.owner().equals(this);
    }

    private final class Own extends Thread {
        Own(String name, Runnable body) {
            super(body, name);
            setDaemon(false);
        }

        InstanceThreads owner() {
            return InstanceThreads.this;
        }
    }

    private final class ThreadLoop implements Loop {
        private final Thread thread;
        private final Mailbox mailbox;
        private volatile boolean stopping;

        ThreadLoop(String name, Mailbox mailbox, LongSupplier step) {
            this.mailbox = mailbox;
            this.thread = create(name, () -> run(step));
        }

        private void run(LongSupplier step) {
            while (!stopping) {
                long restMs = step.getAsLong();
                try {
                    mailbox.await(stopping ? 0 : restMs);
                } catch (InterruptException e) {
                    // Only a stop ends the loop, since others wait for what it is asked.
                    Thread.interrupted();
                }
            }
        }

        @Override
        public void stop() {
            stopping = true;
            mailbox.post(() -> {});
            try {
                thread.join();
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }

        @Override
        public void interrupt() {
            stopping = true;
            thread.interrupt();
            stop();
        }
    }
}
