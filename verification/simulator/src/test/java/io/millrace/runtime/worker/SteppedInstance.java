package io.millrace.runtime.worker;

import io.millrace.group.ProcessAssignment;
import io.millrace.kafka.Departure;
import io.millrace.kafka.Futures;
import io.millrace.kafka.WriteProfile;
import io.millrace.runtime.Services;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The runtime of one instance without its threads: the simulator takes each of their steps. This is its only door into
 * the package, and stands in for the instance, its {@link WorkerThread}s and its housekeeper.
 */
public final class SteppedInstance {
    private final Services services;
    private final List<Worker> workers = new ArrayList<>();

    /** One processing thread. */
    public final class SteppedWorker {
        private final Worker worker;
        private ThreadState state = ThreadState.STARTING;

        public SteppedWorker(String name, int number, long firstTicket) {
            this.worker = new Worker(name, number, firstTicket, services, next -> state = next);
            workers.add(worker);
        }

        public int runOnce() {
            return worker.runOnce(services.clock().getAsLong());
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

    public SteppedInstance(String name, Services services, Consumer<UUID> onNewId) {
        this.services = services;
        services.identity().keepWith(onNewId);
        services.timeWatch().start(services.threads(), name + "-TimeWatch");
    }

    /** Lets the workers begin, even if it fails. */
    public void prepare(List<Integer> formerThreads) {
        WriteProfile profile = WriteProfile.UNKNOWN;
        try {
            if (!formerThreads.isEmpty()) {
                Futures.await(services.clients().evict(formerThreads));
                var unused = services.clients().fence(formerThreads, 0);
            }
            profile = services.topics().profile();
        } finally {
            services.gate().profile.complete(profile);
        }
    }

    /** Evicts the threads that have stalled, looks for transactions, and deletes the files of tasks that have moved away. */
    public void keepHouse() {
        long nowMs = services.clock().getAsLong();
        ProcessAssignment share = services.group().processAssignment;
        if (share != null) {
            services.state().deleteClosedSince(nowMs - services.settings().cleanupDelayMs(), share.all());
        }
        var unused = services.transactions().probeIfDue();
        for (int thread : services.group()
                .takeStalledSince(nowMs - services.groupSettings().maxPollIntervalMs())) {
            Futures.await(services.clients().evict(List.of(thread)));
        }
    }

    public void closeStores() {
        services.state().keepOnly(Set.of());
    }

    /** Real threads take their thread-local values with them, but the simulator's one thread outlives every instance. */
    public void forgetThreads() {
        workers.forEach(worker -> worker.meters.end());
    }
}
