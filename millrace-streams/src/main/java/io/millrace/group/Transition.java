package io.millrace.group;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.ProcessId;

/**
 * The next step towards a {@link TargetAssignment}. A task runs, and a standby stays, where its state is, until the process that is
 * to have it has caught up. Copies beyond {@code num.standby.replicas} are warm-ups, of which the group has only so many.
 */
final class Transition {
    /** A copy that is yet to be made, and that another will then give way to. */
    private record WarmUp(TaskId task, Participant at, boolean active) {
        static final Comparator<WarmUp> MOST_URGENT_FIRST = Comparator.comparing(WarmUp::active)
                .thenComparing(warmUp -> warmUp.at.localTasks.standbys().contains(warmUp.task))
                .reversed();
    }

    private final GroupSnapshot snapshot;
    private final Map<ProcessId, ProcessAssignment> shares = new TreeMap<>();
    private final List<WarmUp> wanted = new ArrayList<>();

    private Transition(GroupSnapshot snapshot) {
        this.snapshot = snapshot;
        snapshot.participants.forEach(participant -> shares.put(participant.id, ProcessAssignment.toFill()));
    }

    static Map<ProcessId, ProcessAssignment> towards(
            Map<ProcessId, KafkaStreamsAssignment> target, GroupSnapshot snapshot) {
        // For each task, the process that is to run it and then its standbys.
        Map<TaskId, List<Participant>> places = new TreeMap<>();
        for (Participant participant : snapshot.participants) {
            for (AssignedTask task :
                    Objects.requireNonNull(target.get(participant.id)).tasks().values()) {
                List<Participant> meant = places.computeIfAbsent(task.id(), first -> new ArrayList<>());
                meant.add(task.type() == AssignedTask.Type.ACTIVE ? 0 : meant.size(), participant);
            }
        }
        Transition transition = new Transition(snapshot);
        places.forEach(transition::place);
        transition.startWarmUps();
        return transition.shares;
    }

    private void place(TaskId task, List<Participant> meant) {
        Participant heir = meant.get(0);
        Participant runner = runnerOf(task, heir);
        shareOf(runner).active().add(task);
        int replicas = meant.size() - 1;
        if (replicas == 0 && runner.equals(heir)) {
            return;
        }
        List<Participant> others =
                meant.stream().filter(other -> !other.equals(runner)).toList();
        List<Participant> behind = others.stream()
                .filter(other -> !snapshot.isCaughtUp(other, task))
                .toList();
        List<Participant> standbys = Stream.of(
                        others.stream().filter(other -> !behind.contains(other)),
                        snapshot.holders(task).stream()
                                .filter(holder ->
                                        !holder.equals(runner) && !meant.contains(holder) && isLiveCopy(holder, task)),
                        behind.stream())
                .flatMap(candidates -> candidates)
                .limit(replicas)
                .toList();
        standbys.forEach(standby -> shareOf(standby).standbys().add(task));
        if (runner.equals(heir) && meant.containsAll(standbys)) {
            return;
        }
        for (Participant late : behind) {
            WarmUp warmUp = new WarmUp(task, late, late.equals(heir));
            if (standbys.contains(late)) {
                start(warmUp);
            } else {
                wanted.add(warmUp);
            }
        }
    }

    private boolean isLiveCopy(Participant holder, TaskId task) {
        return (holder.owned.contains(task) || holder.localTasks.standbys().contains(task))
                && snapshot.isCaughtUp(holder, task);
    }

    /** The heir, unless it is behind and another process could start much sooner. */
    private Participant runnerOf(TaskId task, Participant heir) {
        List<Participant> rivals = snapshot.holders(task).stream()
                .filter(holder -> !holder.equals(heir))
                .toList();
        if (rivals.isEmpty() || snapshot.isCaughtUp(heir, task)) {
            return heir;
        }
        long worthwhileLag =
                snapshot.lag(heir, task) - snapshot.assignmentConfigs().acceptableRecoveryLag();
        return rivals.stream()
                .filter(rival -> snapshot.isCaughtUp(rival, task) || snapshot.lag(rival, task) < worthwhileLag)
                .min(Comparator.comparingLong(
                                (Participant rival) -> snapshot.isCaughtUp(rival, task) ? 0 : snapshot.lag(rival, task))
                        .thenComparing(rival -> !snapshot.isOwner(rival, task))
                        .thenComparingDouble(
                                rival -> (double) shareOf(rival).active().size() / rival.members.size()))
                .orElse(heir);
    }

    /** Those that have begun go on, and new ones are dealt out to the processes in turn. */
    private void startWarmUps() {
        Map<Participant, Integer> queued = new HashMap<>();
        Map<WarmUp, Integer> turns = new HashMap<>();
        wanted.sort(WarmUp.MOST_URGENT_FIRST);
        wanted.forEach(warmUp -> turns.put(warmUp, queued.merge(warmUp.at(), 1, Integer::sum)));
        wanted.stream()
                .sorted(WarmUp.MOST_URGENT_FIRST.thenComparingInt(warmUp -> turns.getOrDefault(warmUp, 0)))
                .limit(snapshot.assignmentConfigs().maxWarmupReplicas())
                .forEach(this::start);
    }

    private void start(WarmUp warmUp) {
        ProcessAssignment share = shareOf(warmUp.at());
        share.standbys().add(warmUp.task());
        share.awaited().add(warmUp.task());
        if (warmUp.active()) {
            share.incoming().add(warmUp.task());
        }
    }

    private ProcessAssignment shareOf(Participant participant) {
        return Objects.requireNonNull(shares.get(participant.id));
    }
}
