package io.millrace.runtime.worker;

import io.millrace.group.AssignmentData;
import io.millrace.kafka.ClientNames;
import io.millrace.kafka.Departure;
import io.millrace.runtime.Services;
import io.millrace.runtime.thread.InstanceThreads;
import io.millrace.support.Redaction;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.ThreadMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link Worker} until it is stopped or fails, and winds it up. */
public final class WorkerThread {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerThread.class);

    /** How long a stopping thread waits for a rebalance to end, so that it can commit. */
    private static final Duration REBALANCE_WAIT = Duration.ofSeconds(5);
    /** How long it tries to tell the group of a shutdown. */
    private static final Duration ANNOUNCEMENT_WAIT = Duration.ofSeconds(60);

    /** How long it then stays for those who have not heard. */
    private static final Duration STRAGGLER_WAIT = Duration.ofSeconds(5);

    /** The instance, as its threads see it. */
    public interface Owner {
        void onStateChange();

        /** Returns whether the thread is to be replaced. */
        boolean onFailure(Throwable failure);

        /** Another instance has asked all to stop. */
        void onShutdownRequest();

        void onEnd(WorkerThread thread, boolean replace);
    }

    public final int number;
    public final Thread thread;

    private final GroupView group;
    private final ProcessIdentity identity;
    private final LongSupplier clock;

    private final Owner owner;
    private final Worker worker;
    private final Redaction redaction;
    private final AtomicBoolean started = new AtomicBoolean();
    private final AtomicReference<@Nullable Departure> departure = new AtomicReference<>();
    private volatile ThreadState state = ThreadState.CREATED;

    private record View(
            String threadName,
            String threadState,
            Set<TaskMetadata> activeTasks,
            Set<TaskMetadata> standbyTasks,
            String consumerClientId,
            String restoreConsumerClientId,
            Set<String> producerClientIds,
            String adminClientId)
            implements ThreadMetadata {}

    public WorkerThread(String clientId, int number, Services services, InstanceThreads threads, Owner owner) {
        String name = clientId + "-StreamThread-" + number;
        this.number = number;
        this.group = services.group();
        this.identity = services.identity();
        this.clock = services.clock();

        this.owner = owner;
        this.redaction = services.environment().redaction();
        this.worker = new Worker(name, number, ThreadLocalRandom.current().nextLong(), services, this::enter);
        this.thread = threads.create(name, this::run);
    }

    public void start() {
        if (!started.getAndSet(true)) {
            thread.start();
        }
    }

    /** The first call decides how it departs. One that never ran is started, to close its consumer. */
    public void stop(Departure how) {
        departure.compareAndSet(null, how);
        worker.halt();
        start();
    }

    public boolean isStopping() {
        return departure.get() != null;
    }

    public boolean isRunning() {
        return state == ThreadState.RUNNING;
    }

    public ThreadMetadata describe(String clientId) {
        String name = thread.getName();
        return new View(
                name,
                state.name(),
                worker.describeTasks(),
                worker.describeStandbys(),
                name + ClientNames.CONSUMER,
                name + ClientNames.RESTORE_CONSUMER,
                Set.of(name + ClientNames.PRODUCER),
                clientId + ClientNames.ADMIN);
    }

    private void enter(ThreadState next) {
        if (state != next && state.compareTo(ThreadState.PENDING_SHUTDOWN) < 0) {
            state = next;
            owner.onStateChange();
        }
    }

    private void run() {
        boolean replace = false;
        try {
            Throwable failure = work();
            state = ThreadState.PENDING_SHUTDOWN;
            guarded(
                    "wait for the rebalance to end",
                    () -> attendWhile(worker::awaitsRebalance, REBALANCE_WAIT),
                    failure);
            guarded("commit and close its tasks", worker::retire, failure);
            replace = failure != null && owner.onFailure(failure);
            if (group.announcesShutdown && worker.hasBegun()) {
                guarded("tell the other instances to stop", this::announceShutdown, null);
            }
        } finally {
            guarded(
                    "close its clients",
                    () -> worker.close(Objects.requireNonNullElse(departure.get(), Departure.LEAVE_UNLESS_STATIC)),
                    null);
            state = ThreadState.DEAD;
            worker.meters.end();
            owner.onEnd(this, replace);
        }
    }

    private @Nullable Throwable work() {
        try {
            worker.meters.begin(identity.current(), () -> state, clock.getAsLong());
            enter(ThreadState.STARTING);
            while (!isStopping()) {
                worker.runOnce(clock.getAsLong());
                if (worker.outcome() == AssignmentData.Outcome.SHUTDOWN) {
                    owner.onShutdownRequest();
                }
                worker.rest();
            }
            return null;
        } catch (Throwable failure) {
            // An interrupt would make every call on the way out fail too.
            Thread.interrupted();
            return failure;
        }
    }

    private void announceShutdown() {
        worker.rejoin("the application is shutting down");
        attendWhile(
                () -> worker.outcome() != AssignmentData.Outcome.SHUTDOWN
                        && worker.outcome() != AssignmentData.Outcome.SHUTDOWN_COMPLETE,
                ANNOUNCEMENT_WAIT);
        attendWhile(() -> worker.outcome() == AssignmentData.Outcome.SHUTDOWN, STRAGGLER_WAIT);
    }

    private void attendWhile(BooleanSupplier condition, Duration limit) {
        long startNanos = System.nanoTime();
        while (condition.getAsBoolean() && System.nanoTime() - startNanos < limit.toNanos()) {
            worker.attend();
        }
    }

    /** A failure that follows from an earlier one is reported with it, so that the user gets one message. */
    private void guarded(String what, Runnable step, @Nullable Throwable earlier) {
        try {
            step.run();
        } catch (Throwable e) {
            if (earlier == null) {
                LOG.warn(
                        "{} could not {}. Work that was not committed will be done again.",
                        thread.getName(),
                        what,
                        redaction.of(e));
            } else if (!earlier.equals(e)) {
                earlier.addSuppressed(e);
            }
        }
    }
}
