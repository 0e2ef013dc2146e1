package io.millrace.runtime.lifecycle;

import io.millrace.config.RuntimeSettings;
import io.millrace.group.ProcessAssignment;
import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.WriteProfile;
import io.millrace.plan.Plan;
import io.millrace.runtime.Services;
import io.millrace.runtime.commit.TransactionSupport;
import io.millrace.runtime.restore.LocalState;
import io.millrace.runtime.topics.ReplayRetention;
import io.millrace.runtime.topics.TopicSetup;
import io.millrace.runtime.worker.GroupSettings;
import io.millrace.runtime.worker.GroupView;
import io.millrace.task.TaskEnvironment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.streams.StreamsConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The slow work of an instance that no task should wait for: preparing topics, watching the cluster, and looking after the state directory. */
public final class Housekeeper {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeper.class);
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);
    private static final long WATCH_MS = 30_000;
    private static final long STALL_CHECK_MS = 500;
    private static final long MIN_CLEANUP_MS = 100;
    private static final long TRANSACTIONS_CHECK_MS = 1_000;
    private static final long REPAIR_MS = 1_000;
    private static final int FENCE_TIMEOUT_MS = 10_000;

    private final TopicSetup topics;
    private final ReplayRetention retention;
    private final RuntimeSettings settings;
    private final Clients clients;
    private final Plan plan;
    private final StartGate gate;
    private final ClusterAdmin admin;
    private final TaskEnvironment environment;
    private final LongSupplier clock;
    private final GroupSettings groupSettings;
    private final GroupView group;
    private final LocalState localState;

    private final StateDirectory directory;
    private final Admission admission;
    private final DirectoryRepair repair;
    private final TransactionSupport transactions;
    private final ScheduledExecutorService executor;
    private volatile boolean started;
    private int failedProbes;

    public Housekeeper(
            String clientId, Services services, StateDirectory directory, Admission admission, DirectoryRepair repair) {
        this.repair = repair;
        this.admission = admission;
        this.transactions = services.transactions();
        this.topics = services.topics();
        this.retention = services.retention();
        this.settings = services.settings();
        this.clients = services.clients();
        this.plan = services.plan();
        this.gate = services.gate();
        this.admin = services.admin();
        this.environment = services.environment();
        this.clock = services.clock();
        this.groupSettings = services.groupSettings();
        this.group = services.group();
        this.localState = services.state();

        this.directory = directory;
        this.executor = Executors.newSingleThreadScheduledExecutor(body -> {
            Thread thread = new Thread(body, clientId + "-Housekeeper");
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Takes the numbers that threads had in earlier runs, and that none has now. */
    @SuppressWarnings("FutureReturnValueIgnored") // Each job logs its own failures, and all end with the executor.
    public void start(List<Integer> formerThreads) {
        started = true;
        retention.raiseOn(executor);
        executor.execute(() -> prepare(formerThreads));
        executor.scheduleWithFixedDelay(
                () -> attempt("reach the cluster", () -> probe(1)), WATCH_MS, WATCH_MS, TimeUnit.MILLISECONDS);
        executor.scheduleWithFixedDelay(
                () -> attempt("describe the state", admission::followUp), WATCH_MS, WATCH_MS, TimeUnit.MILLISECONDS);
        executor.scheduleWithFixedDelay(repair, REPAIR_MS, REPAIR_MS, TimeUnit.MILLISECONDS);
        executor.scheduleWithFixedDelay(this::evictStalled, STALL_CHECK_MS, STALL_CHECK_MS, TimeUnit.MILLISECONDS);
        executor.scheduleWithFixedDelay(
                transactions::probeIfDue, TRANSACTIONS_CHECK_MS, TRANSACTIONS_CHECK_MS, TimeUnit.MILLISECONDS);
        if (retention.hasChangelogs()) {
            long purgeMs = Math.max(MIN_CLEANUP_MS, settings.purgeIntervalMs());
            executor.scheduleWithFixedDelay(
                    () -> attempt("check the retention of the changelogs", this::followReplays),
                    purgeMs,
                    purgeMs,
                    TimeUnit.MILLISECONDS);
        }
        long cleanupMs = Math.max(MIN_CLEANUP_MS, settings.cleanupDelayMs());
        executor.scheduleWithFixedDelay(
                () -> attempt("delete obsolete state", this::cleanUp), cleanupMs, cleanupMs, TimeUnit.MILLISECONDS);
    }

    private void prepare(List<Integer> formerThreads) {
        try {
            boolean reachable = false;
            while (!reachable) {
                reachable = probe(WATCH_MS / PROBE_TIMEOUT.toMillis());
            }
            if (!formerThreads.isEmpty()) {
                attempt("remove the members of an earlier run", () -> Futures.await(clients.evict(formerThreads)));
            }
            if (transactions.areWanted() && !formerThreads.isEmpty()) {
                // If this fails they end at their time-out, and a cluster without transactions has none.
                var unused = clients.fence(formerThreads, FENCE_TIMEOUT_MS);
            }
            var unused = transactions.probeIfDue();
            if (!plan.subtopologies().isEmpty()) {
                admission.await();
            }
            gate.profile.complete(profile());
        } catch (InterruptException stopping) {
            LOG.debug("Stopped before the topics were prepared.");
        } catch (RuntimeException | Error e) {
            gate.profile.completeExceptionally(e);
        }
    }

    // Whatever fails here fails again for the group's leader, which tells every instance.
    private WriteProfile profile() {
        try {
            return plan.subtopologies().isEmpty() ? WriteProfile.UNKNOWN : topics.profile();
        } catch (RuntimeException e) {
            LOG.debug("The limits of the topics could not be read.", e);
            return WriteProfile.UNKNOWN;
        }
    }

    private boolean probe(long failuresPerReport) {
        if (Futures.await(admin.isReachable(PROBE_TIMEOUT))) {
            if (failedProbes > 0) {
                LOG.info("The brokers can be reached again.");
            }
            failedProbes = 0;
            return true;
        }
        if (failedProbes++ % failuresPerReport == 0) {
            LOG.warn(
                    "No broker answers at {}. Millrace keeps trying. Check bootstrap.servers, the security settings, and that the brokers are running.",
                    environment.config().getList(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG));
        }
        return false;
    }

    // A static member's consumer only falls silent, which would leave its tasks waiting for the session's time-out.
    private void evictStalled() {
        for (int thread : group.takeStalledSince(clock.getAsLong() - groupSettings.maxPollIntervalMs())) {
            attempt("remove a stalled thread from the group", () -> Futures.await(clients.evict(List.of(thread))));
        }
    }

    private void followReplays() {
        ProcessAssignment share = group.processAssignment;
        if (share != null) {
            topics.followReplays(share.active());
        }
    }

    private void cleanUp() {
        ProcessAssignment share = group.processAssignment;
        if (share != null && directory.isHeld()) {
            localState.deleteClosedSince(clock.getAsLong() - settings.cleanupDelayMs(), share.all());
        }
    }

    private static void attempt(String what, Runnable job) {
        try {
            job.run();
        } catch (InterruptException stopping) {
            LOG.debug("Stopped while trying to {}.", what);
        } catch (RuntimeException e) {
            LOG.warn("Could not {}.", what, e);
        }
    }

    public void stop() throws InterruptedException {
        for (Runnable waiting : executor.shutdownNow()) {
            // A commit may be waiting for it.
            if (waiting instanceof Future<?> job) {
                job.cancel(false);
            }
        }
        executor.awaitTermination(Long.MAX_VALUE, TimeUnit.MILLISECONDS);
        if (started) {
            repair.run();
        }
    }
}
