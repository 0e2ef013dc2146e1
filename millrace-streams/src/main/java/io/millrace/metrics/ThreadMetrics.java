package io.millrace.metrics;

import io.millrace.metrics.MetricSet.Place;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The metrics of one processing thread, which reports the phases of each turn and then ends it. */
public final class ThreadMetrics {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadMetrics.class);
    private static final Place THREAD = new Place("stream-thread-metrics", Map.of());
    private static final double NANOS_PER_MS = 1e6;

    final String threadName;
    final Tally tasksCreated;
    final Tally tasksClosed;

    private final MetricsRegistry registry;
    private final MetricSet metricSet;
    private final Phase poll;
    private final Phase process;
    private final Phase punctuate;
    private final Phase commit;
    private final Tally pollSizes;
    private final Tally turnSizes;
    private final long summaryIntervalMs;
    private volatile long awaitedCommitsMs;
    private long turnStartMs;
    private long summarizedAtMs;

    private final class Phase {
        private final Tally events;
        private final Tally ratio;
        private double turnMs;
        private long sinceSummary;

        Phase(String name, Meter meter) {
            events = metricSet.tally(THREAD, meter);
            ratio = metricSet.tally(THREAD, Meter.ratio(name));
        }

        void add(long count, double tookMs) {
            events.add(count, tookMs);
            turnMs += tookMs;
            sinceSummary += count;
        }

        // A turn may be shorter than the clock's tick, so its time waits for the one that sees the tick.
        void endTurn(long elapsedMs) {
            if (elapsedMs > 0) {
                ratio.add(elapsedMs, Math.min(turnMs, (double) elapsedMs));
                turnMs = 0;
            }
        }

        double totalMs() {
            return events.read(Meter.Statistic.TOTAL_SUM, 0);
        }

        long takeCount() {
            long count = sinceSummary;
            sinceSummary = 0;
            return count;
        }
    }

    /** A summary is logged at the given interval, unless that is 0 or less. */
    public ThreadMetrics(String threadName, MetricsRegistry registry, long summaryIntervalMs) {
        this.threadName = threadName;
        this.registry = registry;
        this.summaryIntervalMs = summaryIntervalMs;
        this.metricSet = new MetricSet(registry);
        this.poll = new Phase("poll", Meter.POLLS);
        this.process = new Phase("process", Meter.THREAD_RECORDS);
        this.punctuate = new Phase("punctuate", Meter.THREAD_PUNCTUATIONS);
        this.commit = new Phase("commit", Meter.COMMITS);
        this.pollSizes = metricSet.tally(THREAD, Meter.POLL_SIZES);
        this.turnSizes = metricSet.tally(THREAD, Meter.TURN_SIZES);
        this.tasksCreated = metricSet.sharedTally(THREAD, Meter.TASKS_CREATED);
        this.tasksClosed = metricSet.sharedTally(THREAD, Meter.TASKS_CLOSED);
    }

    /** Shows the metrics under the calling thread's name, and counts the tasks that it takes from now on. */
    public void begin(UUID processId, Supplier<? extends Enum<?>> state, long nowMs) {
        turnStartMs = nowMs;
        summarizedAtMs = nowMs;
        metricSet.gauge(THREAD, "thread-start-time", "When the thread started, in ms since the epoch", () -> nowMs);
        metricSet.gauge(
                THREAD,
                "blocked-time-ns-total",
                "Time in polls, and waiting for commits",
                () -> (poll.totalMs() + awaitedCommitsMs) * NANOS_PER_MS);
        metricSet.gauge(THREAD, "state", "The thread's state", () -> state.get().name());
        metricSet.gauge(
                THREAD.with(THREAD.group(), "process-id", processId.toString()),
                "thread-state",
                "The thread's state as a number",
                () -> ClientMetrics.number(state.get()));
        adopt();
        metricSet.show(registry.threadTag());
    }

    /** The tasks that the calling thread opens from now on show as this processing thread's. */
    public void adopt() {
        registry.threads.set(this);
    }

    public void polled(long tookMs) {
        poll.add(1, (double) tookMs);
    }

    public void fetched(int records) {
        if (records > 0) {
            pollSizes.add(records);
        }
    }

    public void processed(int records, long tookMs) {
        process.add(records, (double) tookMs);
        turnSizes.add(records);
    }

    void punctuated(long tookNanos) {
        punctuate.add(1, (double) tookNanos / NANOS_PER_MS);
    }

    /** The commit thread did that work, so it takes no share of the turn. */
    public void committed(long tookMs) {
        commit.events.add(1, (double) tookMs);
        commit.sinceSummary++;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the processing thread writes.
    public void awaitedCommit(long tookMs) {
        commit.turnMs += (double) tookMs;
        awaitedCommitsMs += tookMs;
    }

    public void endTurn(long nowMs) {
        long elapsedMs = nowMs - turnStartMs;
        turnStartMs = nowMs;
        poll.endTurn(elapsedMs);
        process.endTurn(elapsedMs);
        punctuate.endTurn(elapsedMs);
        commit.endTurn(elapsedMs);
        metricSet.publish();
        if (summaryIntervalMs > 0 && nowMs - summarizedAtMs >= summaryIntervalMs) {
            LOG.info(
                    "{} processed {} records, ran {} punctuations and made {} commits in the last {} ms.",
                    threadName,
                    process.takeCount(),
                    punctuate.takeCount(),
                    commit.takeCount(),
                    nowMs - summarizedAtMs);
            summarizedAtMs = nowMs;
        }
    }

    public void end() {
        registry.threads.remove();
        metricSet.hide();
    }
}
