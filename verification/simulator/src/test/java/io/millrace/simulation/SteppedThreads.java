package io.millrace.simulation;

import io.millrace.runtime.thread.Mailbox;
import io.millrace.runtime.thread.Threads;
import io.millrace.simulation.cluster.Timeline;
import io.millrace.support.Durations;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * The threads that work beside a process's processing threads, as events. All of them share one stack, on which a call
 * that takes time lets other events run. So a processing thread gets no turn while a step of its own commit thread or
 * state updater is on the stack, since it could not wait for that step. Those steps begin and report at random times.
 */
final class SteppedThreads implements Threads {
    private static final int MAX_DELAY_MS = 25;

    /** Runs a step of a named thread after a delay, unless the process has died. */
    interface Scheduler {
        void after(int delayMs, String thread, Runnable step);
    }

    private final Timeline time;
    private final Scheduler scheduler;
    private final Set<String> stepping = new HashSet<>();

    SteppedThreads(Timeline time, Scheduler scheduler) {
        this.time = time;
        this.scheduler = scheduler;
    }

    boolean isHelping(String worker) {
        return stepping.contains(worker.replace("-StreamThread-", "-CommitThread-"))
                || stepping.contains(worker.replace("-StreamThread-", "-StateUpdater-"));
    }

    @Override
    public Loop start(String name, Mailbox mailbox, LongSupplier step) {
        SteppedLoop loop = new SteppedLoop(name, mailbox, step);
        loop.schedule();
        return loop;
    }

    private final class SteppedLoop implements Loop {
        private final String name;
        private final Mailbox mailbox;
        private final LongSupplier step;
        private long restUntilMs;
        private boolean stopped;

        SteppedLoop(String name, Mailbox mailbox, LongSupplier step) {
            this.name = name;
            this.mailbox = mailbox;
            this.step = step;
        }

        void schedule() {
            scheduler.after(time.between(1, time.oneIn(10) ? 4 * MAX_DELAY_MS : MAX_DELAY_MS), name, () -> {
                if (stopped) {
                    return;
                }
                if (!mailbox.isEmpty() || time.nowMs() >= restUntilMs) {
                    stepping.add(name);
                    long restMs = step.getAsLong();
                    stepping.remove(name);
                    restUntilMs = Durations.sum(time.nowMs(), restMs);
                }
                schedule();
            });
        }

        @Override
        public void stop() {
            stopped = true;
        }

        @Override
        public void interrupt() {
            stop();
        }
    }
}
