package io.millrace.runtime.topics;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.plan.InternalTopic;
import io.millrace.plan.Plan;
import io.millrace.plan.Subtopology;
import io.millrace.plan.TopicLayout;
import io.millrace.runtime.commit.CheckpointStore;
import io.millrace.runtime.query.Hosts;
import io.millrace.state.StoreLog;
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

    private final Plan plan;
    private final ClusterAdmin admin;
    private final CheckpointStore checkpoints;

    public InputGrowth(Plan plan, ClusterAdmin admin, CheckpointStore checkpoints) {
        this.checkpoints = checkpoints;
        this.plan = plan;
        this.admin = admin;
    }

    /**
     * For a task's checkpoints: over how many partitions the state from each input is spread, where no changelog's
     * partition count would show a change. That is so if the state has no changelog, or if an input can grow without
     * adding a task, because it is merged with a wider one.
     */
    public static Map<String, Integer> countsToRecord(Plan plan, Subtopology subtopology, Map<String, Integer> counts) {
        Map<String, Integer> inputs = Hosts.inputsOf(plan, subtopology, counts);
        int tasks = inputs.values().stream().reduce(0, Math::max);
        boolean hasUnloggedState = needsTaskCount(subtopology);
        inputs.entrySet()
                .removeIf(input -> plan.repartitionTopics().containsKey(input.getKey())
                        || !(input.getValue() < tasks ? mergesInputsIntoState(subtopology) : hasUnloggedState));
        return inputs;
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
    private static boolean needsTaskCount(Subtopology subtopology) {
        return subtopology.stores().stream()
                .anyMatch(store -> store.log() == null
                        ? store.isPersistent()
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
        CheckpointStore.Committed committed = checkpoints.read(inputs);
        inputs.forEach(input -> {
            int now = counts.getOrDefault(input.topic(), 0);
            // A checkpoint without an offset may be from a topic that has since been deleted.
            int before = committed
                    .checkpointOf(input)
                    .filter(checkpoint -> committed.offsets().containsKey(input))
                    .map(checkpoint -> checkpoint.partitionCounts().get(input.topic()))
                    .orElse(now);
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
