package io.millrace.runtime;

import io.millrace.config.MillraceSettings;
import io.millrace.config.RuntimeSettings;
import io.millrace.group.AssignmentData;
import io.millrace.group.Endpoints;
import io.millrace.group.Leader;
import io.millrace.group.ProcessAssignment;
import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.WriteProfile;
import io.millrace.plan.Plan;
import io.millrace.plan.TimeFlow;
import io.millrace.runtime.restore.LocalState;
import io.millrace.runtime.topics.InputGrowth;
import io.millrace.runtime.topics.ResetPolicies;
import io.millrace.runtime.topics.TopicSetup;
import io.millrace.runtime.worker.GroupSettings;
import io.millrace.runtime.worker.ProcessIdentity;
import io.millrace.runtime.worker.RunningTask;
import io.millrace.runtime.worker.TimeWatch;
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
public final class Shared {
    public final TaskEnvironment environment;
    public final Plan plan;
    public final RuntimeSettings settings;
    public final Clients clients;
    public final ClusterAdmin admin;
    public final LocalState state;
    public final TopicSetup topics;
    public final ResetPolicies resets;
    public final GroupSettings group;
    public final ProcessIdentity identity;
    public final Leader leader;
    public final InputGrowth growth;
    public final TimeFlow timeFlow;
    public final TimeWatch timeWatch;
    public final LongSupplier clock;

    /** Completed once the internal topics have been seen to, and exceptionally if the instance may not start. */
    public final CompletableFuture<WriteProfile> profile = new CompletableFuture<>();
    /** Completed once the global stores have caught up. */
    public final CompletableFuture<Void> globalsLoaded = new CompletableFuture<>();

    public volatile @Nullable StateRestoreListener restoreListener;
    public volatile @Nullable StandbyUpdateListener standbyListener;
    public volatile boolean paused;
    /** Whether this process asks all others to stop. */
    public volatile boolean announcesShutdown;
    /** The latest assignment that any thread has heard of. */
    public volatile @Nullable AssignmentData decision;

    public volatile @Nullable ProcessAssignment share;
    public volatile Endpoints endpoints = Endpoints.NONE;
    /** The tasks that run, for readers on any thread. */
    public final Map<TaskId, RunningTask> running = new ConcurrentHashMap<>();

    /** What last made a thread fail. */
    public volatile @Nullable Throwable lastFailure;

    public volatile long lastFailureAtMs;

    /** When each thread that is in the group last polled, by its number. */
    public final Map<Integer, Long> polledAtMs = new ConcurrentHashMap<>();

    public Shared(
            TaskEnvironment environment, Clients clients, UUID processId, LongSupplier clock, Executor storeWriters) {
        this.environment = environment;
        this.plan = environment.plan();
        this.settings = RuntimeSettings.of(environment.config());
        this.clients = clients;
        this.admin = clients.admin();
        this.state = new LocalState(environment, clock, storeWriters);
        this.topics = new TopicSetup(plan, environment.config(), admin, clock);
        this.resets = new ResetPolicies(plan, environment.config(), admin);
        this.group = GroupSettings.of(environment.config());
        this.identity = new ProcessIdentity(processId, clients, group, settings.endpoint(), clock.getAsLong());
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
    public boolean hasGlobals() {
        return globalsLoaded.isDone() && !globalsLoaded.isCompletedExceptionally();
    }
}
