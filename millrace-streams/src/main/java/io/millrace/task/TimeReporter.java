package io.millrace.task;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.plan.TimeFlow;
import io.millrace.time.Watermark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Turns one look after another at the tasks' checkpoints and the partitions' ends into reports. It has no client or clock. */
public final class TimeReporter {
    /** Longer than a producer usually keeps one partition's batch behind another's. */
    private static final long QUIET_MS = 2_000;

    private record Still(long end, long sinceMs) {}

    private final TimeFlow flow;
    private final Map<String, List<TopicPartition>> partitions;
    private final WatermarkCombiner.QuietPeriods periods;
    private final Map<TopicPartition, Still> stills = new HashMap<>();
    private WatermarkCombiner.@Nullable Moment past;

    /** An older moment, kept for silent tasks that lag or commit rarely, and so need longer to show that they are. */
    private WatermarkCombiner.@Nullable Moment unproven;

    private Map<String, Watermark> earlier = Map.of();

    /**
     * Starts with nothing known.
     *
     * @param partitions of each watched source
     * @param maxTaskIdleMs makes input wait longer before it is quiet
     */
    public TimeReporter(
            TimeFlow flow, Map<String, List<TopicPartition>> partitions, long maxTaskIdleMs, long idleAdvanceMs) {
        this.flow = flow;
        this.partitions = partitions;
        this.periods = new WatermarkCombiner.QuietPeriods(Math.max(QUIET_MS, maxTaskIdleMs), idleAdvanceMs);
    }

    /** Producers may have been cut off too, so the time until now says nothing about quiet. */
    public void lostContact() {
        stills.clear();
        past = null;
        unproven = null;
    }

    /**
     * Takes in one look.
     *
     * @param ends high watermarks that were read after the commits had arrived
     */
    public TimeReport report(
            long askedAtMs,
            Map<TopicPartition, TaskProgress> commits,
            Map<TopicPartition, Long> ends,
            long answeredAtMs) {
        if (Math.abs(answeredAtMs - askedAtMs) > QUIET_MS) {
            lostContact();
        }
        Map<TopicPartition, PartitionProgress> progress = new HashMap<>();
        ends.forEach((partition, end) -> {
            Still still = stills.get(partition);
            if (still == null || still.end() != end) {
                still = new Still(end, answeredAtMs);
                stills.put(partition, still);
            }
            progress.put(
                    partition,
                    PartitionProgress.of(
                            partition,
                            commits.getOrDefault(partition, TaskProgress.NONE),
                            end,
                            askedAtMs - still.sinceMs()));
        });
        WatermarkCombiner.Moment now = new WatermarkCombiner.Moment(askedAtMs, progress);
        if (past == null || askedAtMs < past.atMs()) {
            past = now;
            unproven = null;
        } else if (askedAtMs - past.atMs() >= periods.quietMs()) {
            earlier = inHindsight(past, now).bySource();
            past = now;
        }
        return new TimeReport(
                WatermarkCombiner.at(flow, partitions, periods, now, now).bySource(), earlier, ends);
    }

    private WatermarkCombiner inHindsight(WatermarkCombiner.Moment then, WatermarkCombiner.Moment now) {
        WatermarkCombiner recent = WatermarkCombiner.at(flow, partitions, periods, then, now);
        if (recent.areConclusive()) {
            unproven = null;
        } else if (unproven == null) {
            unproven = then;
        } else {
            WatermarkCombiner older = WatermarkCombiner.at(flow, partitions, periods, unproven, now);
            if (older.areConclusive()) {
                unproven = null;
                return older;
            }
        }
        return recent;
    }
}
