package io.millrace.time;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a task's stream from overtaking a table whose updates come through a hop. Merging by timestamp cannot: the hop
 * may be empty while its writers have a backlog, and it mixes fast writers with slow ones.
 *
 * <p>The table runs ahead no further than it must, since one without versions forgets its earlier rows.
 */
public final class TableGate<I extends TimedInput> {
    /** A record this young is live. It does not wait for a table that keeps up. */
    private static final long LIVE_MS = 5_000;

    /** A table keeps up if it is no more than a few looks behind, beside its writers' commits. */
    private static final long KEEPING_UP_MS = 2_000;

    private final TimeNode node;
    private final long keepingUpMs;
    private final List<I> tables = new ArrayList<>();
    private final List<I> feeding = new ArrayList<>();

    /** For each input that waits, the offset up to which it need not. */
    private final Map<I, Long> free = new HashMap<>();

    private final PendingReports reports;

    // From the tables' watermark.
    private long tablesMs = EventClock.UNKNOWN;
    private long clearedAtMs = EventClock.UNKNOWN;

    /** Where those inputs ended when they began to wait, and when that was. */
    private final Map<I, Long> blockedEnds = new HashMap<>();

    private long blockedAtMs;

    /** Null unless a stream among these inputs of a task must wait for its table. */
    public static <I extends TimedInput> @Nullable TableGate<I> of(TimeFlow flow, List<I> inputs) {
        return flow.gates.stream()
                .filter(gate -> inputs.stream().anyMatch(input -> gate.waiting().contains(flow.node(input.source()))))
                .findFirst()
                .map(gate -> new TableGate<>(gate, flow, inputs))
                .orElse(null);
    }

    private TableGate(TableGatePlan gate, TimeFlow flow, List<I> inputs) {
        this.node = gate.node();
        this.keepingUpMs = KEEPING_UP_MS + 2 * flow.settings.commitIntervalMs();
        for (I input : inputs) {
            TimeNode source = flow.node(input.source());
            if (gate.waiting().contains(source)) {
                free.put(input, 0L);
            }
            if (gate.feeding().contains(source)) {
                feeding.add(input);
            }
            if (node.sources.contains(source)) {
                tables.add(input);
            }
        }
        this.reports = new PendingReports(tables, TimedInput::fetchedOffset);
    }

    void hear(TimeReport report) {
        reports.add(report);
    }

    /** Takes the input whose turn it is by timestamp, and returns the one that goes now, if any does. */
    public @Nullable I next(I first, long timestampMs, long nowMs) {
        if (!free.containsKey(first)) {
            return first;
        }
        for (int i = 0; i < tables.size(); i++) {
            if (tables.get(i).earliestMs() <= timestampMs) {
                return tables.get(i);
            }
        }
        if (admits(first, timestampMs, nowMs) || (learn(nowMs) && admits(first, timestampMs, nowMs))) {
            return first;
        }
        TimedInput unfetched = reports.unreached();
        for (I table : tables) {
            // Its queue may have no room for the rest.
            if (table.equals(unfetched) && table.earliestMs() != Long.MAX_VALUE) {
                return table;
            }
        }
        return feeding.stream()
                .filter(input -> input.earliestMs() != Long.MAX_VALUE)
                .findFirst()
                .orElse(null);
    }

    private boolean admits(I input, long timestampMs, long nowMs) {
        return timestampMs < tablesMs
                || input.offset() < free.getOrDefault(input, 0L)
                || (nowMs - timestampMs <= LIVE_MS && nowMs - clearedAtMs <= keepingUpMs);
    }

    /** Returns whether there is news. */
    private boolean learn(long nowMs) {
        boolean news = reports.advance();
        Watermark watermark = reports.current().at(node);
        tablesMs = watermark.prompt().timeMs();
        clearedAtMs = watermark.clearedAtMs();
        if (!blockedEnds.isEmpty() && clearedAtMs > blockedAtMs) {
            free.putAll(blockedEnds);
            blockedEnds.clear();
            return true;
        }
        if (blockedEnds.isEmpty() || nowMs < blockedAtMs) {
            blockedAtMs = nowMs;
            free.keySet().forEach(input -> blockedEnds.put(input, Math.max(input.end(), input.fetchedOffset())));
        }
        return news;
    }
}
