package io.millrace.runtime.worker;

import io.millrace.config.MillraceSettings;
import io.millrace.group.AssignmentData;
import io.millrace.kafka.Futures;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.TimeFlow;
import io.millrace.runtime.Shared;
import io.millrace.task.TimeReport;
import io.millrace.task.TimeReporter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out for a whole process how far upstream tasks have come. Threads with a task that listens drive it in passing,
 * and none waits for an answer.
 */
public final class TimeWatch {
    private static final Logger LOG = LoggerFactory.getLogger(TimeWatch.class);

    /** The pause between questions while things move. Many partitions lengthen it, to a millisecond for each. */
    private static final long BUSY_MS = 100;

    /** What the pause grows to while nothing changes. */
    private static final long IDLE_MS = 1_000;

    private static final long GLANCE_MS = 5;
    private static final long WARNING_MS = 30_000;

    private record Answer(
            Map<TopicPartition, Optional<OffsetAndMetadata>> commits, Map<TopicPartition, Long> ends, long atMs) {}

    private final Shared shared;
    private final TimeFlow flow;
    private Map<String, Integer> partitionCounts = Map.of();
    private List<TopicPartition> partitions = List.of();
    private @Nullable TimeReporter reporter;
    private @Nullable CompletableFuture<Answer> question;
    private @Nullable Answer previous;
    private @Nullable TimeReport report;
    private long askedAtMs;
    private long pauseMs;
    private long warnedAtMs;

    public TimeWatch(Shared shared, TimeFlow flow) {
        this.shared = shared;
        this.flow = flow;
    }

    /**
     * Hears the last question if it is answered, asks again if that is due, and returns the latest report.
     *
     * @param busy whether the caller has just processed records, so that there is likely to be news
     */
    synchronized @Nullable TimeReport step(long nowMs, boolean busy) {
        if (question != null && question.isDone()) {
            hear(question, nowMs);
        }
        if (busy) {
            pauseMs = Math.min(pauseMs, busyMs());
        }
        if (question == null && Math.abs(nowMs - askedAtMs) >= pauseMs) {
            ask(nowMs);
        }
        return report;
    }

    /** How long until a step may have something to do. */
    synchronized long restMs(long nowMs) {
        long sinceMs = Math.abs(nowMs - askedAtMs);
        return Math.max(GLANCE_MS, question == null ? pauseMs - sinceMs : sinceMs / 2);
    }

    private long busyMs() {
        return Math.max(BUSY_MS, Math.min(IDLE_MS, partitions.size()));
    }

    private void ask(long nowMs) {
        askedAtMs = nowMs;
        AssignmentData decision = shared.decision;
        if (decision != null && !decision.partitionCounts().equals(partitionCounts)) {
            layOut(decision.partitionCounts());
        }
        if (reporter == null) {
            pauseMs = BUSY_MS;
            return;
        }
        List<TopicPartition> asked = partitions;
        // The ends come second, so they cover all that was written before the commits. They are high watermarks, since
        // the last stable offset hides what was committed behind another writer's open transaction.
        question = shared.admin
                .committedOffsets(asked)
                .thenCompose(commits -> shared.admin
                        .endOffsets(asked, IsolationLevel.READ_UNCOMMITTED)
                        .thenApply(ends -> new Answer(commits, ends, shared.clock.getAsLong())));
    }

    private void layOut(Map<String, Integer> counts) {
        partitionCounts = counts;
        reporter = null;
        // A decision that refuses to run names no topics. Their tasks are not quiet for that.
        if (!counts.keySet().containsAll(shared.plan.whole().namedTopics())) {
            return;
        }
        Map<String, List<TopicPartition>> bySource = new HashMap<>();
        flow.watchedSources().keySet().forEach(source -> bySource.put(source, new ArrayList<>()));
        List<TopicPartition> all = new ArrayList<>();
        new TreeMap<>(counts)
                .forEach((topic, count) -> shared.plan
                        .whole()
                        .sourceOf(topic)
                        .map(NodeSpec::name)
                        .map(bySource::get)
                        .ifPresent(own -> {
                            for (int partition = 0; partition < count; partition++) {
                                own.add(new TopicPartition(topic, partition));
                                all.add(new TopicPartition(topic, partition));
                            }
                        }));
        partitions = all;
        StreamsConfig config = shared.environment.config();
        reporter = new TimeReporter(
                flow,
                bySource,
                config.getLong(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG),
                new MillraceSettings(config).idleAdvanceMs());
    }

    private void hear(CompletableFuture<Answer> answered, long nowMs) {
        question = null;
        if (reporter == null) {
            return;
        }
        try {
            Answer answer = Futures.await(answered);
            report = reporter.report(askedAtMs, answer.commits(), answer.ends(), answer.atMs());
            boolean same = previous != null
                    && previous.commits().equals(answer.commits())
                    && previous.ends().equals(answer.ends());
            pauseMs = same ? Math.min(IDLE_MS, Math.max(busyMs(), pauseMs * 5 / 4)) : busyMs();
            previous = answer;
        } catch (KafkaException e) {
            reporter.lostContact();
            pauseMs = IDLE_MS;
            if (!(e instanceof RetriableException) && Math.abs(nowMs - warnedAtMs) >= WARNING_MS) {
                warnedAtMs = nowMs;
                LOG.warn("Event time stands still, because the group's offsets or its topics' ends cannot be read.", e);
            }
        }
    }
}
