package io.millrace.group;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.TaskAssignmentException;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.AssignmentConfigs;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsState;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.apache.kafka.streams.processor.assignment.TaskInfo;
import org.apache.kafka.streams.processor.assignment.TaskTopicPartition;
import org.apache.kafka.streams.state.HostInfo;
import org.jspecify.annotations.Nullable;

/** All that is known in one rebalance, for the built-in assignor and for a user's. */
final class GroupSnapshot implements ApplicationState {
    private static final long FAR_BEHIND = Long.MAX_VALUE / 2;

    /** In the order of their ids. */
    final List<Participant> participants;

    final SortedMap<TaskId, AssignableTasks.TaskSpec> specs;

    private final AssignableTasks assignable;
    private final AssignmentConfigs configs;
    private final Map<TaskId, TaskInfo> tasks = new TreeMap<>();
    private final Map<TaskId, List<Participant>> holders = new HashMap<>();
    private final Map<TaskId, Participant> owners = new HashMap<>();
    private final Set<TaskId> followed = new HashSet<>();
    private boolean askedForEnds;
    private @Nullable Map<TaskId, Long> ends;
    private @Nullable Map<TopicPartition, Set<String>> racks;

    GroupSnapshot(List<Participant> participants, AssignableTasks assignable, AssignmentConfigs configs) {
        this.participants = participants;
        this.assignable = assignable;
        this.configs = configs;
        this.specs = assignable.specs();
        specs.forEach((id, spec) -> tasks.put(id, new TaskView(id, spec)));
        for (Participant participant : participants) {
            Set<TaskId> held = new HashSet<>(participant.owned);
            held.addAll(participant.localTasks.standbys());
            held.addAll(participant.localTasks.ready());
            held.addAll(participant.localTasks.positions().keySet());
            held.forEach(task ->
                    holders.computeIfAbsent(task, first -> new ArrayList<>()).add(participant));
            followed.addAll(participant.localTasks.standbys());
            participant.localTasks.promised().forEach(task -> owners.putIfAbsent(task, participant));
            participant.owned.forEach(task -> owners.put(task, participant));
        }
    }

    /** Whether the task has state that another process can restore. */
    boolean isLogged(TaskId task) {
        AssignableTasks.TaskSpec spec = specs.get(task);
        return spec != null && !spec.logs().isEmpty();
    }

    /** The processes that run the task or have some of its state. */
    List<Participant> holders(TaskId task) {
        return holders.getOrDefault(task, List.of());
    }

    /** Whether the process runs the task, or was about to. At most one does. */
    boolean isOwner(Participant participant, TaskId task) {
        return participant.equals(owners.get(task));
    }

    boolean isCaughtUp(Participant participant, TaskId task) {
        return participant.localTasks.ready().contains(task)
                || lag(participant, task) <= configs.acceptableRecoveryLag();
    }

    long lag(Participant participant, TaskId task) {
        LocalTasks localTasks = participant.localTasks;
        if (!isLogged(task) || (localTasks.ready().contains(task) && participant.owned.contains(task))) {
            return 0;
        }
        Map<TaskId, Long> known = ends();
        long end = known == null ? FAR_BEHIND : known.getOrDefault(task, FAR_BEHIND);
        long position = localTasks.positions().getOrDefault(task, 0L);
        if (position == LocalTasks.INTERRUPTED) {
            return end > configs.acceptableRecoveryLag() ? configs.acceptableRecoveryLag() + 1 : end;
        }
        // State that is ahead of its log will be rebuilt.
        return position > end ? end : end - position;
    }

    private @Nullable Map<TaskId, Long> ends() {
        if (!askedForEnds) {
            askedForEnds = true;
            ends = assignable.ends().orElse(null);
        }
        return ends;
    }

    private Map<TopicPartition, Set<String>> racks() {
        if (racks == null) {
            racks = assignable.racks();
        }
        return racks;
    }

    @Override
    public Map<ProcessId, KafkaStreamsState> kafkaStreamsStates(boolean computeTaskLags) {
        if (computeTaskLags && ends() == null) {
            throw new TaskAssignmentException(
                    "The lags are unknown, because the ends of the changelogs could not be read.");
        }
        Map<ProcessId, KafkaStreamsState> states = new TreeMap<>();
        participants.forEach(participant -> states.put(participant.id, new ProcessView(participant, computeTaskLags)));
        return Collections.unmodifiableMap(states);
    }

    @Override
    public AssignmentConfigs assignmentConfigs() {
        return configs;
    }

    @Override
    public Map<TaskId, TaskInfo> allTasks() {
        return Collections.unmodifiableMap(tasks);
    }

    private final class ProcessView implements KafkaStreamsState {
        private final Participant participant;
        private final boolean withLags;

        ProcessView(Participant participant, boolean withLags) {
            this.participant = participant;
            this.withLags = withLags;
        }

        @Override
        public ProcessId processId() {
            return participant.id;
        }

        @Override
        public int numProcessingThreads() {
            return participant.members.size();
        }

        @Override
        public SortedSet<String> consumerClientIds() {
            return new TreeSet<>(participant.members.keySet());
        }

        @Override
        public SortedSet<TaskId> previousActiveTasks() {
            return Stream.concat(participant.owned.stream(), participant.localTasks.promised().stream())
                    .filter(task -> specs.containsKey(task) && isOwner(participant, task))
                    .collect(Collectors.toCollection(TreeSet::new));
        }

        // Files that were left behind must not compete with a standby that is being kept up.
        @Override
        public SortedSet<TaskId> previousStandbyTasks() {
            LocalTasks localTasks = participant.localTasks;
            return Stream.concat(
                            localTasks.standbys().stream(),
                            localTasks.positions().keySet().stream().filter(task -> !followed.contains(task)))
                    .filter(task -> isLogged(task) && !isOwner(participant, task))
                    .collect(Collectors.toCollection(TreeSet::new));
        }

        @Override
        public long lagFor(TaskId task) {
            requireLags();
            return lag(participant, task);
        }

        @Override
        public SortedSet<TaskId> prevTasksByLag(String consumerClientId) {
            requireLags();
            SortedSet<TaskId> held =
                    new TreeSet<>(Comparator.comparingLong(this::lagFor).thenComparing(Comparator.naturalOrder()));
            Participant.Member member = participant.members.get(consumerClientId);
            if (member != null) {
                Stream.concat(member.owned().stream(), member.subscription().localTasks().standbys().stream())
                        .filter(this::isStateful)
                        .forEach(held::add);
            }
            return held;
        }

        @Override
        public Map<TaskId, Long> statefulTasksToLagSums() {
            requireLags();
            return specs.keySet().stream()
                    .filter(this::isStateful)
                    .collect(Collectors.toMap(task -> task, this::lagFor));
        }

        private boolean isStateful(TaskId task) {
            TaskInfo info = tasks.get(task);
            return info != null && info.isStateful();
        }

        private void requireLags() {
            if (!withLags) {
                throw new UnsupportedOperationException("Lags were not asked for. Call kafkaStreamsStates(true).");
            }
        }

        @Override
        public Optional<HostInfo> hostInfo() {
            return Optional.of(participant.run.endpoint())
                    .filter(address -> !address.isEmpty())
                    .map(HostInfo::buildFromEndpoint);
        }

        @Override
        public Map<String, String> clientTags() {
            return participant.run.tags();
        }

        @Override
        public Optional<String> rackId() {
            return Optional.of(participant.run.rack()).filter(rack -> !rack.isEmpty());
        }
    }

    private final class TaskView implements TaskInfo {
        private final TaskId id;
        private final AssignableTasks.TaskSpec spec;
        private final Set<TaskTopicPartition> partitions;

        TaskView(TaskId id, AssignableTasks.TaskSpec spec) {
            this.id = id;
            this.spec = spec;
            this.partitions = Stream.concat(spec.inputs().stream(), spec.logs().stream())
                    .map(partition -> new PartitionView(
                            partition,
                            spec.inputs().contains(partition),
                            spec.logs().contains(partition),
                            GroupSnapshot.this))
                    .collect(Collectors.toUnmodifiableSet());
        }

        @Override
        public TaskId id() {
            return id;
        }

        @Override
        public boolean isStateful() {
            return !spec.stores().isEmpty();
        }

        @Override
        public Set<String> stateStoreNames() {
            return spec.stores();
        }

        @Override
        public Set<TaskTopicPartition> topicPartitions() {
            return partitions;
        }
    }

    private record PartitionView(
            TopicPartition topicPartition, boolean isSource, boolean isChangelog, GroupSnapshot snapshot)
            implements TaskTopicPartition {
        @Override
        public Optional<Set<String>> rackIds() {
            return Optional.ofNullable(snapshot.racks().get(topicPartition));
        }
    }
}
