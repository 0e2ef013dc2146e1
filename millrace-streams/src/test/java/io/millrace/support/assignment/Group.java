package io.millrace.support.assignment;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.AssignmentConfigs;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsState;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.apache.kafka.streams.processor.assignment.TaskAssignmentUtils;
import org.apache.kafka.streams.processor.assignment.TaskInfo;
import org.apache.kafka.streams.processor.assignment.TaskTopicPartition;
import org.apache.kafka.streams.state.HostInfo;

/** A made-up group of instances and their tasks. Zone tags are drawn independently of racks. */
record Group(
        Map<ProcessId, KafkaStreamsState> members, Map<TaskId, TaskInfo> allTasks, AssignmentConfigs assignmentConfigs)
        implements ApplicationState {
    static final int TRAFFIC_COST = 5;
    static final int MOVE_COST = 2;

    /** No instance has held a task yet. */
    static Group random(Random random, int maxMembers, int maxPartitions, String strategy) {
        Map<ProcessId, KafkaStreamsState> members = new TreeMap<>();
        for (int i = random.nextInt(maxMembers); i >= 0; i--) {
            var id = new ProcessId(new UUID(0, i));
            members.put(
                    id,
                    new Member(
                            id,
                            1 + random.nextInt(3),
                            new TreeSet<>(),
                            new TreeSet<>(),
                            Map.of("zone", "z" + random.nextInt(3)),
                            Optional.of("r" + random.nextInt(4))));
        }
        Map<TaskId, TaskInfo> tasks = new TreeMap<>();
        for (int subtopology = random.nextInt(3); subtopology >= 0; subtopology--) {
            boolean stateful = random.nextInt(4) > 0;
            for (int partition = random.nextInt(maxPartitions); partition >= 0; partition--) {
                Set<TaskTopicPartition> partitions = new HashSet<>();
                for (int topic = stateful ? 2 : 0; topic >= 0; topic--) {
                    partitions.add(new Partition(
                            new TopicPartition(subtopology + "-" + topic, partition),
                            topic == 0,
                            topic > 0,
                            Optional.of(Set.of("r" + random.nextInt(4)))));
                }
                var id = new TaskId(subtopology, partition);
                tasks.put(id, new Task(id, stateful, stateful ? Set.of("store") : Set.of(), partitions));
            }
        }
        List<String> tags = random.nextBoolean() ? List.of("zone") : List.of();
        return new Group(
                members,
                tasks,
                new AssignmentConfigs(0, 1, random.nextInt(3), 60_000, tags, TRAFFIC_COST, MOVE_COST, strategy));
    }

    /** Each task runs on a random instance, and has its standbys. */
    Map<ProcessId, KafkaStreamsAssignment> scatter(Random random) {
        Map<ProcessId, KafkaStreamsAssignment> assignments = TaskAssignmentUtils.identityAssignment(this);
        List<ProcessId> ids = List.copyOf(members.keySet());
        allTasks.keySet()
                .forEach(task -> assignments
                        .get(ids.get(random.nextInt(ids.size())))
                        .assignTask(new AssignedTask(task, AssignedTask.Type.ACTIVE)));
        TaskAssignmentUtils.defaultStandbyTaskAssignment(this, assignments);
        return assignments;
    }

    /** The same group at its next rebalance. */
    Group after(Map<ProcessId, KafkaStreamsAssignment> assignments) {
        Map<ProcessId, KafkaStreamsState> next = new TreeMap<>();
        members.forEach((id, member) -> next.put(
                id,
                new Member(
                        id,
                        member.numProcessingThreads(),
                        tasks(assignments.get(id), AssignedTask.Type.ACTIVE),
                        tasks(assignments.get(id), AssignedTask.Type.STANDBY),
                        member.clientTags(),
                        member.rackId())));
        return new Group(next, allTasks, assignmentConfigs);
    }

    static SortedSet<TaskId> tasks(KafkaStreamsAssignment assignment, AssignedTask.Type role) {
        return assignment.tasks().values().stream()
                .filter(task -> task.type() == role)
                .map(AssignedTask::id)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    long traffic(TaskId task, AssignedTask.Type role, ProcessId holder) {
        String rack = members.get(holder).rackId().orElseThrow();
        return TRAFFIC_COST
                * allTasks.get(task).topicPartitions().stream()
                        .filter(partition -> role == AssignedTask.Type.ACTIVE || partition.isChangelog())
                        .filter(partition -> !partition.rackIds().orElseThrow().contains(rack))
                        .count();
    }

    @Override
    public Map<ProcessId, KafkaStreamsState> kafkaStreamsStates(boolean computeTaskLags) {
        return members;
    }

    record Partition(
            TopicPartition topicPartition, boolean isSource, boolean isChangelog, Optional<Set<String>> rackIds)
            implements TaskTopicPartition {}

    record Task(TaskId id, boolean isStateful, Set<String> stateStoreNames, Set<TaskTopicPartition> topicPartitions)
            implements TaskInfo {}

    /** Knows no lags, like an instance for which none were asked. */
    record Member(
            ProcessId processId,
            int numProcessingThreads,
            SortedSet<TaskId> previousActiveTasks,
            SortedSet<TaskId> previousStandbyTasks,
            Map<String, String> clientTags,
            Optional<String> rackId)
            implements KafkaStreamsState {
        @Override
        public SortedSet<String> consumerClientIds() {
            return new TreeSet<>(Set.of(processId.toString()));
        }

        @Override
        public long lagFor(TaskId task) {
            throw new UnsupportedOperationException();
        }

        @Override
        public SortedSet<TaskId> prevTasksByLag(String consumerClientId) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Map<TaskId, Long> statefulTasksToLagSums() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Optional<HostInfo> hostInfo() {
            return Optional.empty();
        }
    }
}
