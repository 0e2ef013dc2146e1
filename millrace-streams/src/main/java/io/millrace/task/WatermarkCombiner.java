package io.millrace.task;

import io.millrace.checkpoint.NameHash;
import io.millrace.checkpoint.TaskTimes;
import io.millrace.plan.TimeFlow;
import io.millrace.time.EventClock;
import io.millrace.time.Watermark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Works out the watermark of every watched source from what all tasks had committed at one moment.
 *
 * <p>Most sinks pass timestamps on as they came, so the watermark of their topic is that of their sources. Below a user's
 * processor or an operator that holds records back, a sink is <i>loose</i>: only what it has written says how far it is.
 */
final class WatermarkCombiner {
    /** The progress of all watched partitions, from commits that were asked for at that time. */
    record Moment(long atMs, Map<TopicPartition, PartitionProgress> partitions) {
        PartitionProgress of(TopicPartition partition) {
            return Objects.requireNonNull(partitions.get(partition));
        }
    }

    /** For how long input must have been still to be quiet, and to move time on. */
    record QuietPeriods(long quietMs, long idleMs) {}

    private final TimeFlow flow;
    private final Map<String, List<TopicPartition>> partitions;
    private final QuietPeriods periods;
    private final Moment moment;
    private final Moment later;
    private final Map<String, Watermark> watermarks = new HashMap<>();
    private boolean conclusive = true;

    private WatermarkCombiner(
            TimeFlow flow,
            Map<String, List<TopicPartition>> partitions,
            QuietPeriods periods,
            Moment moment,
            Moment later) {
        this.flow = flow;
        this.partitions = partitions;
        this.periods = periods;
        this.moment = moment;
        this.later = later;
    }

    /**
     * Works them all out.
     *
     * @param partitions by source
     * @param later shows which loose sinks had nothing more to write; may be the same moment
     */
    static WatermarkCombiner at(
            TimeFlow flow,
            Map<String, List<TopicPartition>> partitions,
            QuietPeriods periods,
            Moment moment,
            Moment later) {
        WatermarkCombiner all = new WatermarkCombiner(flow, partitions, periods, moment, later);
        flow.watchedSources().keySet().forEach(all::ofSource);
        return all;
    }

    Map<String, Watermark> bySource() {
        return watermarks;
    }

    /** Whether the later moment shows of every loose sink that it has either written more or had nothing more to write. */
    boolean areConclusive() {
        return conclusive;
    }

    private Watermark ofSource(String source) {
        Watermark watermark = watermarks.get(source);
        if (watermark == null) {
            watermark = Watermark.EMPTY;
            if (flow.isRepartition(source)) {
                for (String sink : flow.writersOf(source)) {
                    watermark = watermark.meet(ofSink(sink));
                }
                if (watermark.isQuiet()) {
                    watermark = watermark.meet(readFrom(source));
                }
            } else {
                for (TopicPartition partition : partitionsOf(source)) {
                    watermark = watermark.meet(ofInput(partition));
                }
            }
            watermarks.put(source, watermark);
        }
        return watermark;
    }

    /**
     * The furthest that a repartition topic's readers have got. Without transactions its writers may not know that: what a
     * buffer let out just before a failed commit is not written again.
     */
    private Watermark readFrom(String source) {
        // A reader may have come to believe a stray that the tasks upstream still doubt.
        long upstreamMs = flow.writersOf(source).stream()
                .flatMap(sink -> flow.sourcesOf(sink).stream())
                .map(this::ofSource)
                .reduce(Watermark.EMPTY, Watermark::meet)
                .furthestMs();
        long furthestMs = partitionsOf(source).stream()
                .mapToLong(partition -> moment.of(partition).timeMs())
                .filter(timeMs -> timeMs <= upstreamMs)
                .max()
                .orElse(EventClock.UNKNOWN);
        return new Watermark(Watermark.QUIET, furthestMs, Watermark.EMPTY.idleMs(), "");
    }

    private Watermark ofInput(TopicPartition partition) {
        PartitionProgress progress = moment.of(partition);
        long quietForMs = progress.isConsumed() ? progress.stillMs() : -1;
        return new Watermark(
                quietForMs >= periods.quietMs() ? Watermark.QUIET : Math.min(progress.timeMs(), Watermark.QUIET - 1),
                progress.timeMs(),
                quietForMs >= periods.idleMs() ? moment.atMs() - periods.idleMs() : EventClock.UNKNOWN,
                partition.toString());
    }

    private Watermark ofSink(String sink) {
        Set<String> sources = flow.sourcesOf(sink);
        NameHash name = NameHash.of(sink);
        Watermark inbound = sources.stream().map(this::ofSource).reduce(Watermark.EMPTY, Watermark::meet);
        long dueMs = inbound.watermarkMs();
        boolean writesAhead = sources.stream()
                .flatMap(source -> partitionsOf(source).stream())
                .anyMatch(partition -> moment.of(partition).sink(name).highestMs() > inbound.furthestMs());
        Watermark watermark = Watermark.EMPTY;
        for (String source : sources) {
            for (TopicPartition partition : partitionsOf(source)) {
                PartitionProgress progress = moment.of(partition);
                long watermarkMs = progress.sink(name).watermarkMs();
                long highestMs = progress.sink(name).highestMs();
                if (watermarkMs == TaskTimes.ABSENT) {
                    watermark = watermark.meet(heldAt(EventClock.UNKNOWN, EventClock.UNKNOWN, partition));
                    continue;
                }
                Watermark passed = passedOn(source, partition, watermarkMs);
                if (highestMs == TaskTimes.ABSENT) {
                    watermark = watermark.meet(passed);
                    continue;
                }
                Watermark held = heldAt(highestMs, highestMs, partition);
                boolean wroteAll = wroteAllThatWasDue(partition, name, dueMs);
                conclusive &= wroteAll || later.of(partition).sink(name).highestMs() != highestMs;
                if ((passed.isQuiet() || later.atMs() > moment.atMs()) && wroteAll) {
                    held = stillToCome(source, progress.sink(name).delayMs(), writesAhead);
                } else if (flow.isRepartition(source) || sources.size() > 1) {
                    // What it has written may come from the fastest of those that feed it, and operators above it
                    // still hold whatever was not due at the last watermark that the task applied.
                    held = held.meet(passed).meet(heldAt(watermarkMs, highestMs, partition));
                }
                long floorMs = Math.max(EventClock.UNKNOWN, progress.sink(name).floorMs());
                watermark = watermark.meet(new Watermark(held.slowestMs(), highestMs, floorMs, held.heldBy()));
            }
        }
        return watermark;
    }

    /** Whether a loose sink's task has since seen all input and time that there was, and has written nothing later. */
    private boolean wroteAllThatWasDue(TopicPartition partition, NameHash name, long dueMs) {
        PartitionProgress then = moment.of(partition);
        PartitionProgress since = later.of(partition);
        return since.offset() >= then.end()
                && since.sink(name).watermarkMs() >= dueMs
                && since.sink(name).highestMs() == then.sink(name).highestMs();
    }

    /** What such a sink may yet write: the records that have not reached its source, and those that operators hold. */
    private Watermark stillToCome(String source, long delayMs, boolean writesAhead) {
        Watermark upstream = ofSource(source);
        if (delayMs == TaskTimes.ABSENT) {
            // A processor that writes ahead of its input has its timestamps from elsewhere,
            // and the input may never catch up.
            return writesAhead && !flow.isRepartition(source) ? Watermark.EMPTY : upstream;
        }
        return upstream.delayedBy(delayMs);
    }

    /** How far the records are that a task has taken from one partition. */
    private Watermark passedOn(String source, TopicPartition partition, long watermarkMs) {
        if (!flow.isRepartition(source)) {
            return ofInput(partition);
        }
        Watermark upstream = ofSource(source);
        if (moment.of(partition).isConsumed()) {
            return upstream;
        }
        return upstream.slowestMs() <= watermarkMs
                ? new Watermark(upstream.slowestMs(), upstream.furthestMs(), EventClock.UNKNOWN, upstream.heldBy())
                : heldAt(watermarkMs, upstream.furthestMs(), partition);
    }

    private static Watermark heldAt(long timeMs, long furthestMs, TopicPartition partition) {
        return new Watermark(
                Math.min(timeMs, Watermark.QUIET - 1), furthestMs, EventClock.UNKNOWN, partition.toString());
    }

    private List<TopicPartition> partitionsOf(String source) {
        return Objects.requireNonNull(partitions.get(source));
    }
}
