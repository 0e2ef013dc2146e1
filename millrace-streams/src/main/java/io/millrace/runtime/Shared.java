package io.millrace.runtime;

import io.millrace.group.Decision;
import io.millrace.group.Endpoints;
import io.millrace.group.Leader;
import io.millrace.group.Share;
import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.WriteProfile;
import io.millrace.plan.Plan;
import io.millrace.plan.TimeFlow;
import io.millrace.support.MillraceSettings;
import io.millrace.task.TaskEnvironment;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** What the threads of one instance have in common. It starts no thread, so a simulation can build one around a fake log. */
final class Shared {
    final TaskEnvironment environment;
    final Plan plan;
    final Settings settings;
    final Clients clients;
    final ClusterAdmin admin;
    final LocalState state;
    final TopicSetup topics;
    final ResetPolicies resets;
    final GroupSettings group;
    final Identity identity;
    final Leader leader;
    final InputGrowth growth;
    final TimeFlow timeFlow;
    final TimeWatch timeWatch;
    final LongSupplier clock;

    /** Completed once the internal topics have been seen to, and exceptionally if the instance may not start. */
    final CompletableFuture<WriteProfile> profile = new CompletableFuture<>();
    /** Completed once the global stores have caught up. */
    final CompletableFuture<Void> globalsLoaded = new CompletableFuture<>();

    volatile @Nullable StateRestoreListener restoreListener;
    volatile @Nullable StandbyUpdateListener standbyListener;
    volatile boolean paused;
    /** Whether this process asks all others to stop. */
    volatile boolean announcesShutdown;
    /** The latest assignment that any thread has heard of. */
    volatile @Nullable Decision decision;

    volatile @Nullable Share share;
    volatile Endpoints endpoints = Endpoints.NONE;
    /** The tasks that run, for readers on any thread. */
    final Map<TaskId, RunningTask> running = new ConcurrentHashMap<>();

    /** What last made a thread fail. */
    volatile @Nullable Throwable lastFailure;

    volatile long lastFailureAtMs;

    /** When each thread that is in the group last polled, by its number. */
    final Map<Integer, Long> polledAtMs = new ConcurrentHashMap<>();

    Shared(TaskEnvironment environment, Clients clients, UUID processId, LongSupplier clock, Executor storeWriters) {
        this.environment = environment;
        this.plan = environment.plan();
        this.settings = Settings.of(environment.config());
        this.clients = clients;
        this.admin = clients.admin();
        this.state = new LocalState(environment, clock, storeWriters);
        this.topics = new TopicSetup(plan, environment.config(), admin, clock);
        this.resets = new ResetPolicies(plan, environment.config(), admin);
        this.group = GroupSettings.of(environment.config());
        this.identity = new Identity(processId, clients, group, settings.endpoint(), clock.getAsLong());
        this.leader = new Leader(environment.config());
        this.growth = new InputGrowth(plan, admin);
        this.timeFlow = TimeFlow.of(plan, new MillraceSettings(environment.config()));
        this.timeWatch = new TimeWatch(this, timeFlow);
        this.clock = clock;
        if (plan.global().nodes().isEmpty()) {
            globalsLoaded.complete(null);
        }
    }

    /** Whether the global stores have caught up, rather than failed or been given up. */
    boolean hasGlobals() {
        return globalsLoaded.isDone() && !globalsLoaded.isCompletedExceptionally();
    }
}
