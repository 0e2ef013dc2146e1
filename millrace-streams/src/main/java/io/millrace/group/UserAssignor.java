package io.millrace.group;

import io.millrace.kafka.GroupMember;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupAssignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.TaskAssignmentException;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.apache.kafka.streams.processor.assignment.TaskAssignmentUtils;
import org.apache.kafka.streams.processor.assignment.TaskAssignor;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.AssignmentError;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.TaskAssignment;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets a user's {@link TaskAssignor} decide, and checks what it says. */
final class UserAssignor {
    private static final Logger LOG = LoggerFactory.getLogger(UserAssignor.class);
    private static final long RETRY_MS = 1_000;

    private final TaskAssignor assignor;

    private UserAssignor(TaskAssignor assignor) {
        this.assignor = assignor;
    }

    /** Null if {@code task.assignor.class} is not set. */
    static @Nullable UserAssignor of(StreamsConfig config) {
        String setting = StreamsConfig.TASK_ASSIGNOR_CLASS_CONFIG;
        String name = config.getString(setting);
        if (!(ConfigDef.parseType(setting, name, ConfigDef.Type.CLASS) instanceof Class<?> type)) {
            return null;
        }
        TaskAssignor assignor;
        try {
            assignor = type.asSubclass(TaskAssignor.class).getConstructor().newInstance();
        } catch (ReflectiveOperationException | ClassCastException e) {
            ConfigException refusal = new ConfigException(
                    setting, name, "Name a public TaskAssignor with a public constructor that takes no arguments.");
            refusal.initCause(e);
            throw refusal;
        }
        assignor.configure(config.originals());
        return new UserAssignor(assignor);
    }

    Map<String, GroupMember.Grant> assign(GroupSnapshot snapshot, Map<String, GroupMember.Claim> claims, long nowMs) {
        Collection<KafkaStreamsAssignment> proposal = guarded(() -> propose(snapshot, nowMs));
        AssignmentError error = TaskAssignmentUtils.validateTaskAssignment(snapshot, new TaskAssignment(proposal));
        Map<String, GroupMember.Grant> grants = error == AssignmentError.NONE ? grantsOf(proposal, snapshot) : Map.of();

        List<String> topics = snapshot.specs.values().stream()
                .flatMap(spec -> spec.inputs().stream())
                .map(TopicPartition::topic)
                .distinct()
                .toList();
        Map<String, Subscription> subscriptions = new HashMap<>();
        claims.forEach((id, claim) ->
                subscriptions.put(id, new Subscription(topics, claim.data().duplicate(), claim.owned())));
        Map<String, Assignment> assignments = new HashMap<>();
        grants.forEach((id, grant) -> assignments.put(
                id, new Assignment(grant.partitions(), grant.data().duplicate())));
        guarded(() -> {
            assignor.onAssignmentComputed(
                    new GroupAssignment(assignments), new GroupSubscription(subscriptions), error);
            return error;
        });
        if (error != AssignmentError.NONE) {
            throw new TaskAssignmentException(
                    "The assignment of %s is not valid: %s. Correct it, or unset task.assignor.class."
                            .formatted(assignor.getClass().getName(), error));
        }
        return grants;
    }

    private Collection<KafkaStreamsAssignment> propose(GroupSnapshot snapshot, long nowMs) {
        try {
            return List.copyOf(assignor.assign(snapshot).assignment());
        } catch (TaskAssignmentException e) {
            LOG.warn(
                    "{} cannot decide yet. Tasks stay where they are, and it is asked again.",
                    assignor.getClass().getName(),
                    e);
            return TaskAssignmentUtils.identityAssignment(snapshot).values().stream()
                    .map(kept -> kept.withFollowupRebalance(Instant.ofEpochMilli(nowMs + RETRY_MS)))
                    .toList();
        }
    }

    private static Map<String, GroupMember.Grant> grantsOf(
            Collection<KafkaStreamsAssignment> proposal, GroupSnapshot snapshot) {
        Map<ProcessId, ProcessAssignment> shares = new HashMap<>();
        Map<ProcessId, Long> followUpsMs = new HashMap<>();
        for (KafkaStreamsAssignment assignment : proposal) {
            ProcessAssignment share =
                    shares.computeIfAbsent(assignment.processId(), first -> ProcessAssignment.toFill());
            for (AssignedTask task : assignment.tasks().values()) {
                if (task.type() == AssignedTask.Type.ACTIVE) {
                    share.active().add(task.id());
                } else if (snapshot.isLogged(task.id())) {
                    share.standbys().add(task.id());
                }
            }
            assignment
                    .followupRebalanceDeadline()
                    .filter(deadline -> deadline.isBefore(Instant.ofEpochMilli(AssignmentData.NEVER)))
                    .map(deadline -> deadline.isBefore(Instant.EPOCH) ? 0 : deadline.toEpochMilli())
                    .ifPresent(atMs -> followUpsMs.put(assignment.processId(), atMs));
        }
        return ThreadAssignment.of(snapshot, shares, followUpsMs);
    }

    // The other members hear only the message.
    private <T> T guarded(Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            String message = "The task assignor %s failed: %s"
                    .formatted(assignor.getClass().getName(), e);
            LOG.error(message, e);
            throw new TaskAssignmentException(message, e);
        }
    }
}
