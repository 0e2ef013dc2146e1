package io.millrace.runtime.topics;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.RecoverableException;
import io.millrace.plan.InternalTopic;
import io.millrace.plan.Plan;
import io.millrace.plan.Subtopology;
import io.millrace.plan.TopicLayout;
import io.millrace.runtime.lifecycle.Resources;
import io.millrace.runtime.worker.RunningTask;
import io.millrace.state.StoreLog;
import io.millrace.task.CommitMetadata;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.errors.StreamsException;
import org.slf4j.LoggerFactory;

/**
 * What happens to state when an input gains partitions. Keys then arrive in other partitions than before, so the state of
 * tasks that read it is in the wrong place. Its calls wait for the cluster.
 */
public final class InputGrowth {
    /** The work since the last commit may have met keys that have moved, and must wait for the leader's verdict. */
    public static final class Noticed extends StreamsException {
        private static final long serialVersionUID = 1L;

        Noticed(String topic) {
            super("The topic %s has gained partitions.".formatted(topic));
        }
    }

    /** In the commits of an input that is merged with others: how many partitions its own topic had. */
    private static final String WIDTH = "~n1";

    private final Plan plan;
    private final ClusterAdmin admin;

    public InputGrowth(Plan plan, ClusterAdmin admin) {
        this.plan = plan;
        this.admin = admin;
    }

    /** Called before a commit: the answer is then newer than every record that the commit covers. */
    public void requireNone(List<RunningTask> tasks, Map<String, Integer> assignedCounts) {
        Map<String, Integer> limits = new HashMap<>();
        for (RunningTask running : tasks) {
            if (running.task.hasUncommittedWork()
                    && !running.stores.stores.subtopology().stores().isEmpty()) {
                running.inputs().stream()
                        .map(TopicPartition::topic)
                        .filter(topic -> !plan.repartitionTopics().containsKey(topic))
                        .forEach(topic -> limits.merge(
                                topic,
                                Math.min(running.siblings, assignedCounts.getOrDefault(topic, running.siblings)),
                                Math::min));
            }
        }
        if (limits.isEmpty()) {
            return;
        }
        try {
            Futures.await(admin.describe(limits.keySet())).forEach((name, topic) -> {
                if (topic.partitions() > limits.getOrDefault(name, Integer.MAX_VALUE)) {
                    throw new Noticed(name);
                }
            });
        } catch (RetriableException e) {
            throw new RecoverableException(
                    RecoverableException.Kind.UNANSWERED,
                    "The partitions of %s could not be looked up.".formatted(limits.keySet()),
                    e);
        }
    }

    /** Growth of an input that stays no wider than another adds no task, so only its own commits can tell of it. */
    public OffsetAndMetadata stamp(
            RunningTask running, TopicPartition input, OffsetAndMetadata commit, Map<String, Integer> counts) {
        Integer width = counts.get(input.topic());
        if (width == null || !mergesInputsIntoState(running.stores.stores.subtopology())) {
            return commit;
        }
        return CommitMetadata.amend(
                commit, WIDTH::equals, width < running.siblings ? List.of(Map.of(WIDTH, (long) width)) : List.of());
    }

    private static boolean mergesInputsIntoState(Subtopology subtopology) {
        return !subtopology.stores().isEmpty()
                && (subtopology.namedTopics().size() > 1
                        || subtopology.sources().stream().anyMatch(source -> source.pattern() != null));
    }

    /**
     * Gives changelogs the partitions that new tasks need, or refuses if keys would leave their state. They would not if
     * there is no state yet, or if the new tasks are for a topic that has never been read.
     *
     * @param counts of the topics that exist; it is brought up to date
     */
    void accommodate(TopicLayout layout, Map<String, Integer> counts) {
        compareWithCommits(layout, counts);
        Map<String, Integer> grown = new TreeMap<>();
        plan.subtopologies().forEach((id, subtopology) -> {
            for (StoreLog log : subtopology.logs().values()) {
                InternalTopic wanted = layout.internalTopics().get(log.topic());
                Integer actual = counts.get(log.topic());
                if (log.written() && wanted != null && actual != null && actual < wanted.partitions()) {
                    requireKeysToStay(layout, id, log.topic(), actual, wanted.partitions());
                    grown.put(log.topic(), wanted.partitions());
                }
            }
        });
        if (grown.isEmpty()) {
            return;
        }
        try {
            Futures.await(admin.grow(grown));
        } catch (RetriableException e) {
            throw e;
        } catch (ApiException e) {
            throw new StreamsException(
                    "Cannot raise the partition counts to %s: %s Add them yourself, or give the application the right to alter its topics."
                            .formatted(grown, e.getMessage()),
                    e);
        }
        LoggerFactory.getLogger(InputGrowth.class)
                .info("The input has gained partitions, so the changelogs grow to {}.", grown);
        counts.putAll(grown);
    }

    /** Whether it has lasting state without a changelog, so that only its commits can tell how many tasks it had. */
    public static boolean needsTaskCount(Subtopology subtopology) {
        return subtopology.stores().stream()
                .anyMatch(store -> store.log() == null
                        ? Resources.isPersistent(store)
                        : !store.log().written());
    }

    private void compareWithCommits(TopicLayout layout, Map<String, Integer> counts) {
        Set<Integer> exposed = plan.subtopologies().values().stream()
                .filter(subtopology -> needsTaskCount(subtopology) || mergesInputsIntoState(subtopology))
                .map(Subtopology::id)
                .collect(Collectors.toSet());
        List<TopicPartition> inputs = layout.tasks().entrySet().stream()
                .filter(task -> exposed.contains(task.getKey().subtopology()))
                .flatMap(task -> task.getValue().stream())
                .filter(input -> !plan.repartitionTopics().containsKey(input.topic()))
                .toList();
        if (inputs.isEmpty()) {
            return;
        }
        Futures.await(admin.stableOffsets(inputs)).forEach((input, commit) -> {
            int now = counts.getOrDefault(input.topic(), 0);
            long before = commit.map(
                            offset -> CommitMetadata.decode(offset.metadata()).entries())
                    .map(entries -> entries.getOrDefault(WIDTH, entries.get(CommitMetadata.TASK_COUNT)))
                    .orElse((long) now);
            if (before < now) {
                throw new StreamsException(
                        ("The topic %s has gained partitions: it has %d, and the state from it was built in %d. Keys now arrive in "
                                        + "other partitions than their state is in, so results would be wrong. Reset the application or use a new application.id.")
                                .formatted(input.topic(), now, before));
            }
        });
    }

    private void requireKeysToStay(TopicLayout layout, int subtopology, String changelog, int actual, int wanted) {
        List<TopicPartition> logs = IntStream.range(0, actual)
                .mapToObj(partition -> new TopicPartition(changelog, partition))
                .toList();
        if (Futures.await(admin.startOffsets(logs))
                .equals(Futures.await(admin.endOffsets(logs, IsolationLevel.READ_UNCOMMITTED)))) {
            return;
        }
        List<TopicPartition> inputs = layout.tasks().entrySet().stream()
                .filter(task -> task.getKey().subtopology() == subtopology)
                .flatMap(task -> task.getValue().stream())
                .toList();
        Set<String> wider = inputs.stream()
                .filter(input -> input.partition() >= actual)
                .map(TopicPartition::topic)
                .collect(Collectors.toCollection(TreeSet::new));
        // Without any commit, as after a reset of the offsets, nothing says which topic the state came from.
        Map<TopicPartition, Optional<OffsetAndMetadata>> committed = Futures.await(admin.stableOffsets(inputs));
        Set<String> read = inputs.stream()
                // A task that a watermark waits for commits the start of an empty partition too.
                .filter(input -> !committed.containsKey(input)
                        || committed
                                .get(input)
                                .filter(commit -> commit.offset() > 0)
                                .isPresent())
                .map(TopicPartition::topic)
                .collect(Collectors.toSet());
        if (read.isEmpty() || wider.stream().anyMatch(read::contains)) {
            throw new StreamsException(
                    ("The internal topic %s has %d partitions, but the application needs %d, because %s gained partitions. Keys now "
                                    + "arrive in other partitions than their state is in, so results would be wrong. Reset the application "
                                    + "or use a new application.id. If the state does not depend on where keys arrive, add the partitions to %s yourself.")
                            .formatted(changelog, actual, wanted, wider, changelog));
        }
    }
}
