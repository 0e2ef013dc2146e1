package io.millrace.runtime;

import io.millrace.config.RuntimeSettings;
import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.plan.Plan;
import io.millrace.runtime.commit.CheckpointStore;
import io.millrace.runtime.commit.TransactionSupport;
import io.millrace.runtime.lifecycle.Controls;
import io.millrace.runtime.lifecycle.StartGate;
import io.millrace.runtime.restore.LocalState;
import io.millrace.runtime.thread.Threads;
import io.millrace.runtime.topics.ReplayRetention;
import io.millrace.runtime.topics.ResetPolicies;
import io.millrace.runtime.topics.TopicSetup;
import io.millrace.runtime.worker.GroupSettings;
import io.millrace.runtime.worker.GroupView;
import io.millrace.runtime.worker.ProcessIdentity;
import io.millrace.runtime.worker.TimeWatch;
import io.millrace.task.TaskEnvironment;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.StreamsConfig;

/**
 * The parts of which an instance has one each. Only the classes that assemble others read this; those get the parts
 * that they need. It starts no thread, so a simulation can build it around a fake cluster.
 */
public record Services(
        TaskEnvironment environment,
        RuntimeSettings settings,
        GroupSettings groupSettings,
        LongSupplier clock,
        Threads threads,
        Controls controls,
        StartGate gate,
        Clients clients,
        ClusterAdmin admin,
        ProcessIdentity identity,
        GroupView group,
        LocalState state,
        TopicSetup topics,
        ReplayRetention retention,
        ResetPolicies resets,
        CheckpointStore checkpoints,
        TransactionSupport transactions,
        TimeWatch timeWatch) {

    public static Services of(
            TaskEnvironment environment,
            Clients clients,
            UUID processId,
            LongSupplier clock,
            Threads threads,
            Executor storeWriters) {
        Plan plan = environment.plan();
        StreamsConfig config = environment.config();
        RuntimeSettings settings = RuntimeSettings.of(config);
        GroupSettings groupSettings = GroupSettings.of(config);
        ClusterAdmin admin = clients.admin();
        GroupView group = new GroupView();
        CheckpointStore checkpoints = new CheckpointStore(plan, admin, clients.checkpointReader(), clock);
        ReplayRetention retention = new ReplayRetention(plan, config, clients, checkpoints, clock);
        return new Services(
                environment,
                settings,
                groupSettings,
                clock,
                threads,
                new Controls(),
                new StartGate(plan),
                clients,
                admin,
                new ProcessIdentity(processId, clients, groupSettings, settings.endpoint(), clock.getAsLong()),
                group,
                new LocalState(environment, clock, storeWriters),
                new TopicSetup(plan, config, admin, checkpoints, retention),
                retention,
                new ResetPolicies(plan, config, admin),
                checkpoints,
                new TransactionSupport(settings.guarantee(), plan, clients, admin, clock),
                new TimeWatch(plan, config, admin, checkpoints, group, clock));
    }

    public Plan plan() {
        return environment.plan();
    }
}
