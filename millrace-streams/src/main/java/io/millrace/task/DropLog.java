package io.millrace.task;

import io.millrace.metrics.Tally;
import io.millrace.state.InputCursor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.streams.processor.TaskId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the records that a task drops. The first of each kind is logged, and the rest are summed up once a minute. */
public final class DropLog {
    private static final Logger LOG = LoggerFactory.getLogger(DropLog.class);
    private static final long SUMMARY_INTERVAL_MS = 60_000;

    private record Kind(String where, String reason) {}

    /** How many records a node or store has dropped for one reason. */
    public record Count(String where, String reason, long records) {}

    private final TaskId task;
    private final InputCursor input;
    private final Tally tally;
    /** Bounded by the topology: places are nodes and stores, and reasons are constants. */
    private final Map<Kind, Long> unreported = new LinkedHashMap<>();

    private final Map<Kind, AtomicLong> totals = new ConcurrentHashMap<>();

    private long summarizedAtMs = -1;

    DropLog(TaskId task, InputCursor input, Tally tally) {
        this.tally = tally;
        this.task = task;
        this.input = input;
    }

    void dropped(String where, String reason) {
        tally.add(1);
        totals.computeIfAbsent(new Kind(where, reason), first -> new AtomicLong())
                .incrementAndGet();
        if (unreported.compute(new Kind(where, reason), (kind, count) -> count == null ? 0 : count + 1) == 0) {
            LOG.warn(
                    "Task {} dropped a record at {} because {}. topic=[{}] partition=[{}] offset=[{}]",
                    task,
                    where,
                    reason,
                    input.topic(),
                    input.partition(),
                    input.offset());
        }
    }

    /** For any thread. */
    List<Count> counts() {
        return totals.entrySet().stream()
                .map(kind -> new Count(
                        kind.getKey().where(),
                        kind.getKey().reason(),
                        kind.getValue().get()))
                .toList();
    }

    void summarizeIfDue(long nowMs) {
        if (summarizedAtMs < 0 || nowMs - summarizedAtMs >= SUMMARY_INTERVAL_MS) {
            summarizedAtMs = nowMs;
            summarize();
        }
    }

    void summarize() {
        unreported.forEach((kind, count) -> {
            if (count > 0) {
                LOG.warn("Task {} dropped {} more records at {} because {}.", task, count, kind.where(), kind.reason());
            }
        });
        unreported.clear();
    }
}
