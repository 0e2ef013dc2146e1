package io.millrace.time;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.millrace.time.NodeClock.Scope;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The watermarks of one task: from the application's reports behind a hop, and else from its own partitions. */
final class TaskWatermarks {
    private static final long STEP_MS = 10_000;

    private final List<? extends TimedInput> inputs;
    private final List<TimeNode> vouchedFor;
    private final PendingReports reports;
    private final @Nullable TimeReporter reporter;
    private final long heapPatienceMs;
    private long lookedAtMs;

    // Where the brokers have said that the partitions end, some time after the look at this time.
    private Map<TopicPartition, Long> checkedEnds = Map.of();
    private long checkedForMs = EventClock.UNKNOWN;

    private TimeReport own = TimeReport.NONE;
    private volatile String unreached = "";

    /** @param onHeap whether the task has windows that cannot spill to disk */
    TaskWatermarks(TimeFlow flow, List<? extends TimedInput> inputs, Collection<NodeClock> operators, boolean onHeap) {
        this.inputs = inputs;
        this.vouchedFor = inputs.stream()
                .filter(input ->
                        flow.isVouchedFor(input.source(), input.partition().topic()))
                .map(input -> flow.node(input.source()))
                .toList();
        this.heapPatienceMs = onHeap ? flow.settings.patientSilenceMs() : Long.MAX_VALUE;
        this.reports = new PendingReports(
                inputs.stream()
                        .filter(input -> flow.watches(input.source()) && flow.isHop(input))
                        .toList(),
                TimedInput::offset);
        List<TimeNode> merging = operators.stream()
                .filter(operator -> operator.scope == Scope.TASK)
                .map(operator -> operator.node)
                .toList();
        this.reporter = merging.isEmpty() ? null : new TimeReporter(merging, flow.settings);
        if (reporter != null) {
            reporter.layOut(
                    inputs.stream().collect(groupingBy(TimedInput::source, mapping(TimedInput::partition, toList()))));
        }
    }

    void hear(TimeReport report) {
        reports.add(report);
    }

    /** Returns whether a further report has come to hold. */
    boolean takeReport() {
        boolean taken = reports.advance();
        TimedInput behind = reports.farBehind();
        unreached = behind == null ? "" : behind.partition().toString();
        return taken;
    }

    void look(long nowMs) {
        // In steps, since each move of a clock asks for a commit.
        lookedAtMs = (nowMs / STEP_MS + 1) * STEP_MS;
        if (reporter != null) {
            Map<TopicPartition, Look.Partition> partitions = new HashMap<>();
            inputs.forEach(input -> partitions.put(
                    input.partition(),
                    new Look.Partition(
                            input.offset(),
                            input.timeMs(),
                            TaskTimes.NONE,
                            input.end() < 0 ? Long.MAX_VALUE : input.end(),
                            input.offset() >= checkedEnds.getOrDefault(input.partition(), Long.MAX_VALUE)
                                    ? checkedForMs
                                    : EventClock.UNKNOWN)));
            own = reporter.report(new Look(nowMs, partitions));
        }
    }

    /** Null unless a partition of its own may be silent, which only the brokers can tell. */
    @Nullable
    EndsListener awaitedEnds() {
        TimeReporter asking = reporter;
        long markMs = asking == null ? EventClock.UNKNOWN : asking.undecidedAtMs();
        if (asking == null || markMs == EventClock.UNKNOWN || markMs == checkedForMs) {
            return null;
        }
        return ends -> {
            if (ends == null) {
                asking.lostContact();
            } else if (markMs == asking.undecidedAtMs()) {
                checkedEnds = ends;
                checkedForMs = markMs;
            }
        };
    }

    /** The highest timestamp that the tasks upstream believe. */
    long furthestMs() {
        return vouchedFor.stream()
                .mapToLong(node -> report().at(node).furthestMs())
                .max()
                .orElse(EventClock.UNKNOWN);
    }

    boolean looksItself() {
        return reporter != null;
    }

    TimeReport report() {
        return reports.current();
    }

    /** The watermark that an operator's clock goes by, and the partition that decides it. */
    Laggard of(NodeClock operator) {
        Watermark reported = report().at(operator.node);
        Watermark watermark = switch (operator.scope) {
            case NONE -> Watermark.at(Long.MAX_VALUE);
            case HELD -> Watermark.at(operator.inputTimeMs());
            case TASK -> own.at(operator.node);
            case APPLICATION -> reported;
        };
        Laggard laggard = watermark.of(operator.node);
        // A replay gets through days of windows while a partition is silent for minutes.
        long leastMs = Math.max(
                reported.idleMs(),
                Math.max(0, Math.min(lookedAtMs, watermark.prompt().timeMs())) - heapPatienceMs);
        return leastMs > laggard.timeMs() ? new Laggard(leastMs, laggard.name()) : laggard;
    }

    /** The partition that holds an operator back. For any thread. */
    String heldBy(NodeClock operator) {
        String hop = unreached;
        return hop.isEmpty() || operator.scope != Scope.APPLICATION ? operator.heldBy : hop;
    }
}
