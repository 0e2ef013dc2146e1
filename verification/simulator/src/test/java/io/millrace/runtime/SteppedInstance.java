package io.millrace.runtime;

import io.millrace.group.ProcessAssignment;
import io.millrace.kafka.Clients;
import io.millrace.kafka.Departure;
import io.millrace.kafka.Futures;
import io.millrace.kafka.WriteProfile;
import io.millrace.runtime.lifecycle.Housekeeper;
import io.millrace.runtime.worker.ThreadState;
import io.millrace.runtime.worker.Worker;
import io.millrace.runtime.worker.WorkerThread;
import io.millrace.task.TaskEnvironment;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The runtime of one instance without its threads: the simulator takes each of their steps. This is its only door into
 * the package, and stands in for {@link Instance}, {@link WorkerThread} and {@link Housekeeper}.
 */
public final class SteppedInstance {
    private final Shared shared;

    /** One processing thread. */
    public final class SteppedWorker {
        private final Worker worker;
        private ThreadState state = ThreadState.STARTING;

        public SteppedWorker(String name, int number, long firstTicket) {
            this.worker = new Worker(name, number, firstTicket, shared, next -> state = next);
        }

        public int runOnce() {
            return worker.runOnce(shared.clock.getAsLong());
        }

        public boolean isRunning() {
            return state == ThreadState.RUNNING;
        }

        public int activeTasks() {
            return worker.describeTasks().size();
        }

        public int standbyTasks() {
            return worker.describeStandbys().size();
        }

        /** Takes part in a rebalance that a stopping thread would wait for. Returns false if there is none. */
        public boolean attendRebalance() {
            boolean awaits = worker.awaitsRebalance();
            if (awaits) {
                worker.attend();
            }
            return awaits;
        }

        public void retire() {
            worker.retire();
        }

        public void close(Departure departure) {
            worker.close(departure);
        }
    }

    public SteppedInstance(
            TaskEnvironment environment,
            Clients clients,
            UUID processId,
            Consumer<UUID> onNewId,
            LongSupplier clock,
            Executor storeClosers) {
        this.shared = new Shared(environment, clients, processId, clock, storeClosers);
        shared.identity.keepWith(onNewId);
    }

    /** Lets the workers begin, even if it fails. */
    public void prepare(List<Integer> formerThreads) {
        WriteProfile profile = WriteProfile.UNKNOWN;
        try {
            if (!formerThreads.isEmpty()) {
                Futures.await(shared.clients.evict(formerThreads));
                Futures.await(shared.clients.fence(formerThreads));
            }
            profile = shared.topics.profile();
        } finally {
            shared.profile.complete(profile);
        }
    }

    /** Evicts the threads that have stalled, and deletes the files of tasks that have moved away. */
    public void keepHouse() {
        long nowMs = shared.clock.getAsLong();
        ProcessAssignment share = shared.share;
        if (share != null) {
            shared.state.deleteClosedSince(nowMs - shared.settings.cleanupDelayMs(), share.all());
        }
        shared.polledAtMs.forEach((thread, atMs) -> {
            if (nowMs - atMs > shared.group.maxPollIntervalMs() && shared.polledAtMs.remove(thread, atMs)) {
                Futures.await(shared.clients.evict(List.of(thread)));
            }
        });
    }

    public void closeStores() {
        shared.state.keepOnly(Set.of());
    }
}
