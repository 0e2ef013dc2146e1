package io.millrace.runtime.restore;

import io.millrace.checkpoint.ResumePoint;
import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.plan.Plan;
import io.millrace.runtime.commit.CheckpointStore;
import io.millrace.runtime.topics.ResetPolicies;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out what Kafka holds for tasks. The group's offsets are read first, and the ends of the logs and of the
 * checkpoints afterwards, so that those include all that belongs to the offsets. It never waits for the admin client.
 */
public final class RestorePlanner {
    private static final Logger LOG = LoggerFactory.getLogger(RestorePlanner.class);

    /** A task whose stores are open. */
    record Subject(OpenStores stores, Set<TopicPartition> inputs) {}

    /** A question about some tasks. */
    interface Question {
        /**
         * The plans, or empty while it is not answered. A task for which a transaction is still undecided has none.
         *
         * @throws RetriableException if the question must be asked again
         */
        Optional<Map<TaskId, RestorePlan>> poll();
    }

    /** @param offsets without the inputs for which a transaction is still undecided */
    private record Survey(
            Map<TopicPartition, Optional<OffsetAndMetadata>> offsets,
            Map<String, ClusterAdmin.TopicInfo> topics,
            Map<TopicPartition, LogSpan> spans,
            long checkpointsEnd) {}

    private final Plan plan;
    private final ClusterAdmin admin;
    private final CheckpointStore checkpoints;
    private final ResetPolicies resets;
    private final Runnable onAnswer;

    /** @param onAnswer is told, on any thread, when a question is worth polling */
    RestorePlanner(
            Plan plan, ClusterAdmin admin, CheckpointStore checkpoints, ResetPolicies resets, Runnable onAnswer) {
        this.plan = plan;
        this.admin = admin;
        this.checkpoints = checkpoints;
        this.resets = resets;
        this.onAnswer = onAnswer;
    }

    Question ask(List<Subject> tasks, boolean toRun, long nowMs) {
        Set<TopicPartition> inputs = new HashSet<>();
        Set<TopicPartition> logs = new HashSet<>();
        Set<String> topics = new HashSet<>();
        for (Subject task : tasks) {
            inputs.addAll(offsetsNeededBy(task, toRun));
            logs.addAll(task.stores().logs.keySet());
            topics.addAll(identifyingTopics(task));
        }
        CompletableFuture<Map<String, ClusterAdmin.TopicInfo>> described = admin.describe(topics);
        // High watermarks, since the last stable offset hides what was committed behind another's open transaction.
        CompletableFuture<Survey> survey = watched(stableOffsets(inputs)
                .thenCompose(offsets -> described.thenCompose(
                        found -> LogSpan.lookUp(admin, found, logs, IsolationLevel.READ_UNCOMMITTED)
                                .thenCombine(
                                        checkpoints.lookUpEnd(IsolationLevel.READ_UNCOMMITTED),
                                        (spans, end) -> new Survey(offsets, found, spans, end)))));
        return new Question() {
            private @Nullable CompletableFuture<Map<TaskId, RestorePlan>> plans;

            @Override
            public Optional<Map<TaskId, RestorePlan>> poll() {
                if (plans == null && survey.isDone()) {
                    plans = tryPlan(tasks, Futures.await(survey), toRun, nowMs).orElse(null);
                }
                return answerOf(plans);
            }
        };
    }

    /** For standbys whose last plans still hold, but for the ends of their logs. This takes one request, or two. */
    Question askForEnds(Map<Subject, RestorePlan> tasks, long nowMs) {
        Set<TopicPartition> changelogs = new HashSet<>();
        Set<TopicPartition> sources = new HashSet<>();
        tasks.keySet()
                .forEach(task -> task.stores()
                        .logs
                        .keySet()
                        .forEach(log -> (task.stores().writes(log) ? changelogs : sources).add(log)));
        CompletableFuture<Map<TaskId, RestorePlan>> plans = watched(stableOffsets(sources)
                .thenCombine(
                        admin.endOffsets(changelogs, IsolationLevel.READ_UNCOMMITTED), (offsets, highWatermarks) -> {
                            Map<TopicPartition, Long> ends = new HashMap<>(highWatermarks);
                            offsets.forEach((source, commit) ->
                                    commit.ifPresent(present -> ends.put(source, present.offset())));
                            Map<TaskId, RestorePlan> extended = new HashMap<>();
                            tasks.forEach((task, last) -> extended.put(task.stores().id, last.extendedTo(ends, nowMs)));
                            return extended;
                        }));
        return () -> answerOf(plans);
    }

    private static Optional<Map<TaskId, RestorePlan>> answerOf(
            @Nullable CompletableFuture<Map<TaskId, RestorePlan>> plans) {
        return plans != null && plans.isDone() ? Optional.of(Futures.await(plans)) : Optional.empty();
    }

    private <T> CompletableFuture<T> watched(CompletableFuture<T> answer) {
        var unused = answer.whenComplete((result, failure) -> onAnswer.run());
        return answer;
    }

    private CompletableFuture<Map<TopicPartition, Optional<OffsetAndMetadata>>> stableOffsets(
            Set<TopicPartition> inputs) {
        return inputs.isEmpty() ? CompletableFuture.completedFuture(Map.of()) : admin.stableOffsets(inputs);
    }

    /** A standby needs them only to know when its rows expire, and how far a source topic counts as its log. */
    private static Set<TopicPartition> offsetsNeededBy(Subject task, boolean toRun) {
        return toRun || task.stores().stores.subtopology().keepsTime()
                ? task.inputs()
                : task.inputs().stream().filter(task.stores().logs::containsKey).collect(Collectors.toSet());
    }

    /** A manual reset deletes the internal topics that the user knows of, which may leave the checkpoints behind. */
    private Set<String> identifyingTopics(Subject task) {
        if (!plan.keepsCheckpoints(task.stores().stores.subtopology())) {
            return Set.of();
        }
        Set<String> topics = plan.internalTopics();
        task.inputs().forEach(input -> topics.add(input.topic()));
        return topics;
    }

    /** Empty while the checkpoints cannot be read to their end. */
    private Optional<CompletableFuture<Map<TaskId, RestorePlan>>> tryPlan(
            List<Subject> tasks, Survey survey, boolean toRun, long askedAtMs) {
        List<Subject> decided = tasks.stream()
                .filter(task -> survey.offsets().keySet().containsAll(offsetsNeededBy(task, toRun)))
                .toList();
        List<TopicPartition> inputs = decided.stream()
                .filter(task -> plan.keepsCheckpoints(task.stores().stores.subtopology()))
                .flatMap(task -> offsetsNeededBy(task, toRun).stream())
                .toList();
        return checkpoints.tryRead(inputs, survey.checkpointsEnd()).map(found -> {
            Map<TaskId, RestorePlan> plans = new HashMap<>();
            List<TopicPartition> fresh = new ArrayList<>();
            for (Subject task : decided) {
                RestorePlan planned = planOf(task, survey, found, toRun, askedAtMs);
                plans.put(task.stores().id, planned);
                if (toRun) {
                    task.inputs().stream()
                            .filter(input ->
                                    !planned.resume().progress().inputs().containsKey(input))
                            .forEach(fresh::add);
                    report(task, planned);
                }
            }
            return watched(resets.offsetsFor(fresh, askedAtMs).thenApply(starts -> {
                decided.forEach(task -> plans.computeIfPresent(
                        task.stores().id,
                        (id, planned) -> planned.withResets(task.inputs().stream()
                                .filter(starts::containsKey)
                                .collect(Collectors.toMap(input -> input, starts::get)))));
                return plans;
            }));
        });
    }

    private RestorePlan planOf(
            Subject task, Survey survey, Map<TopicPartition, TaskCheckpoint> found, boolean toRun, long askedAtMs) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
        Map<TopicPartition, Long> groupOffsets = new HashMap<>();
        for (TopicPartition input : task.inputs()) {
            survey.offsets().getOrDefault(input, Optional.empty()).ifPresent(commit -> {
                commits.put(input, commit);
                groupOffsets.put(input, commit.offset());
            });
        }
        Map<TopicPartition, LogSpan> spans = new HashMap<>(survey.spans());
        spans.keySet().retainAll(task.stores().logs.keySet());
        Map<TopicPartition, Long> changelogEnds = new HashMap<>();
        spans.forEach((log, span) -> {
            if (task.stores().writes(log)) {
                changelogEnds.put(log, span.end());
            }
        });
        long topicIds = TaskCheckpoint.hashOf(identifyingTopics(task).stream()
                .map(topic -> Optional.ofNullable(survey.topics().get(topic))
                        .map(ClusterAdmin.TopicInfo::id)
                        .orElse(Uuid.ZERO_UUID))
                .toList());
        ResumePoint resume = ResumePoint.of(
                task.inputs(),
                commits,
                found,
                new ResumePoint.Logs(topicIds, changelogEnds, /* live= */ !toRun),
                checkpoints.presentMs());
        // A source topic that serves as a log counts only as far as it has been processed.
        Map<TopicPartition, Long> processed = resume.progress().offsets();
        spans.replaceAll((log, span) -> task.stores().writes(log)
                ? span
                : span.endingAt(Math.min(span.end(), processed.getOrDefault(log, 0L))));
        Map<TopicPartition, Long> committedEnds = new HashMap<>();
        task.inputs().stream()
                .map(found::get)
                .filter(Objects::nonNull)
                .forEach(checkpoint -> committedEnds.putAll(checkpoint.changelogEnds()));
        // A committed transaction ends with one marker.
        boolean followsAbort = changelogEnds.entrySet().stream()
                .anyMatch(log -> log.getValue() > committedEnds.getOrDefault(log.getKey(), 0L) + 1);
        return new RestorePlan(
                resume,
                groupOffsets,
                Map.of(),
                spans,
                topicIds,
                followsAbort,
                /* extended= */ false,
                askedAtMs,
                askedAtMs);
    }

    private static void report(Subject task, RestorePlan planned) {
        if (!planned.resume().expired().isEmpty()) {
            LOG.warn(
                    "The group has no offsets for {}, so task {} goes on from its checkpoint. To process the input again, reset the application.",
                    planned.resume().expired(),
                    task.stores().id);
        }
    }
}
