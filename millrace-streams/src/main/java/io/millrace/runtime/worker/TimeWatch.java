package io.millrace.runtime.worker;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.Plan;
import io.millrace.plan.TimeFlows;
import io.millrace.runtime.commit.CheckpointStore;
import io.millrace.runtime.thread.Mailbox;
import io.millrace.runtime.thread.Threads;
import io.millrace.time.TimeFlow;
import io.millrace.time.TimeReport;
import io.millrace.time.TimeReporter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out for a whole process how far upstream tasks have come, on a thread of its own. Each look takes the
 * checkpoints that are known, and then reads the ends of the watched partitions.
 */
public final class TimeWatch {
    private static final Logger LOG = LoggerFactory.getLogger(TimeWatch.class);

    /** A look that takes this long has waited for a cluster that was out of reach. */
    static final long LOST_MS = 2_000;

    private static final long WARNING_MS = 30_000;

    /** A processing thread with tasks that listen. */
    private record Listener(Runnable onReport, boolean holdsResults) {}

    private final Plan plan;

    private final ClusterAdmin admin;
    private final CheckpointStore checkpoints;
    private final GroupView group;
    private final LongSupplier clock;
    private final TimeFlow flow;
    private final SilenceCheck silence;
    private final Mailbox mailbox = new Mailbox();
    private final Map<Mailbox, Listener> listeners = Collections.synchronizedMap(new LinkedHashMap<>());
    private final Runnable hurry = this::shortenPause;
    private Threads.@Nullable Loop thread;
    private volatile @Nullable TimeReport report;
    private volatile boolean slowed;

    // These belong to the watch's thread.
    private Map<String, Integer> partitionCounts = Map.of();
    private List<TopicPartition> partitions = List.of();
    private final TimeReporter reporter;

    /** Null until the topics are known. */
    private @Nullable ProgressReader reader;

    private ProgressReader.@Nullable Reading previous;
    private long askedAtMs;
    private long pauseMs;
    private long warnedAtMs;

    public TimeWatch(
            Plan plan,
            StreamsConfig config,
            ClusterAdmin admin,
            CheckpointStore checkpoints,
            GroupView group,
            LongSupplier clock) {
        this.plan = plan;

        this.admin = admin;
        this.checkpoints = checkpoints;
        this.group = group;
        this.clock = clock;
        this.flow = TimeFlows.of(plan, config);
        this.reporter = new TimeReporter(flow);
        // What lies behind someone else's open transaction is no backlog yet.
        this.silence = new SilenceCheck(asked -> admin.endOffsetOfEach(asked, IsolationLevel.READ_COMMITTED), clock);
    }

    SilenceCheck silence() {
        return silence;
    }

    TimeFlow flow() {
        return flow;
    }

    public synchronized void start(Threads threads, String name) {
        if (!flow.isEmpty()) {
            thread = threads.start(name, mailbox, this::step);
        }
    }

    public synchronized void stop() {
        if (thread != null) {
            thread.interrupt();
        }
    }

    /** Has each new report signalled to a processing thread. */
    void subscribe(Mailbox worker, Runnable onReport, boolean holdsResults) {
        listeners.put(worker, new Listener(onReport, holdsResults));
        // A task that has just started waits for a report.
        mailbox.post(() -> pauseMs = 0);
    }

    void unsubscribe(Mailbox worker) {
        listeners.remove(worker);
    }

    @Nullable
    TimeReport report() {
        return report;
    }

    /** Says that records have just been processed, so that there is likely to be news. Cheap. */
    void expectNews() {
        if (slowed) {
            mailbox.post(hurry);
        }
    }

    private void shortenPause() {
        pauseMs = Math.min(pauseMs, pace().busyMs());
        slowed = false;
    }

    private long step() {
        try {
            mailbox.drain();
            long nowMs = clock.getAsLong();
            if (listeners.isEmpty()) {
                return Long.MAX_VALUE;
            }
            if (Math.abs(nowMs - askedAtMs) >= pauseMs) {
                askedAtMs = nowMs;
                lookAndReport();
                slowed = pauseMs > pace().busyMs();
            }
            return Math.max(1, pauseMs - Math.abs(clock.getAsLong() - askedAtMs));
        } catch (RuntimeException | Error e) {
            subscribers()
                    .keySet()
                    .forEach(worker -> worker.post(() -> {
                        throw e;
                    }));
            return LookPace.SLOW_MS;
        }
    }

    private Map<Mailbox, Listener> subscribers() {
        synchronized (listeners) {
            return new LinkedHashMap<>(listeners);
        }
    }

    private LookPace pace() {
        Set<TopicPartition> local = new HashSet<>();
        group.running.values().forEach(task -> local.addAll(task.inputs()));
        boolean urgent = flow.settings().idles()
                || (reader != null && reader.isUndecided())
                || subscribers().values().stream().anyMatch(Listener::holdsResults);
        return new LookPace(urgent, local.containsAll(partitions), partitions.size());
    }

    private boolean haveTopicsChanged() {
        return !group.partitionCounts().equals(partitionCounts);
    }

    private void lookAndReport() {
        if (haveTopicsChanged()) {
            layOut(group.partitionCounts());
        }
        if (reader == null) {
            pauseMs = LookPace.BUSY_MS;
            return;
        }
        try {
            ProgressReader.Reading look = reader.read(askedAtMs, !pace().local());
            if (Math.abs(clock.getAsLong() - askedAtMs) > LOST_MS) {
                reporter.lostContact();
            }
            report = reporter.report(TaskProgress.look(askedAtMs, look.progress(), look.ends()));
            pauseMs = look.equals(previous) ? pace().afterMs(pauseMs) : pace().busyMs();
            previous = look;
            subscribers().forEach((worker, listener) -> worker.post(listener.onReport()));
        } catch (KafkaException e) {
            reporter.lostContact();
            pauseMs = LookPace.SLOW_MS;
            boolean passes =
                    e instanceof RetriableException || e instanceof InterruptException || e instanceof WakeupException;
            if (!passes && Math.abs(askedAtMs - warnedAtMs) >= WARNING_MS) {
                warnedAtMs = askedAtMs;
                LOG.warn("Event time stands still, because the checkpoints or the topics' ends cannot be read.", e);
            }
        }
    }

    private void layOut(Map<String, Integer> counts) {
        partitionCounts = counts;
        reader = null;
        // An assignment that refuses to run names no topics. Their tasks are not quiet for that.
        if (!counts.keySet().containsAll(plan.whole().namedTopics())) {
            return;
        }
        Map<String, List<TopicPartition>> bySource = new HashMap<>();

        List<TopicPartition> all = new ArrayList<>();
        new TreeMap<>(counts)
                .forEach((topic, count) -> plan.whole()
                        .sourceOf(topic)
                        .map(NodeSpec::name)
                        .filter(flow::watches)
                        .map(source -> bySource.computeIfAbsent(source, first -> new ArrayList<>()))
                        .ifPresent(own -> {
                            for (int partition = 0; partition < count; partition++) {
                                own.add(new TopicPartition(topic, partition));
                                all.add(new TopicPartition(topic, partition));
                            }
                        }));
        partitions = all;
        List<TopicPartition> inputs = all.stream()
                .filter(each -> plan.whole()
                        .sourceOf(each.topic())
                        .filter(source -> flow.isHop(source.name(), each.topic()))
                        .isEmpty())
                .toList();
        reporter.layOut(bySource);
        reader = new ProgressReader(admin, checkpoints, all, inputs, this::haveTopicsChanged);
    }
}
