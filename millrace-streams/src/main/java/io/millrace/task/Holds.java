package io.millrace.task;

import io.millrace.node.Hold;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries the question of what a task's nodes hold to the task's thread, and the answer back. Neither side waits. */
public final class Holds {
    private static final Logger LOG = LoggerFactory.getLogger(Holds.class);

    /** A report may need a scan. The pause after one is this many times as long as it took. */
    private static final long PAUSE_FACTOR = 200;

    /** An answer from before so long a break in the asking is not given. */
    private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final List<Map.Entry<String, Hold.Reporter>> reporters = new ArrayList<>();
    private long pausedUntilNanos = System.nanoTime();
    private volatile long askedAtNanos = System.nanoTime();
    private volatile boolean asked;
    private volatile List<Map.Entry<String, Hold>> answer = List.of();

    void add(String node, Hold.Reporter reporter) {
        reporters.add(Map.entry(node, reporter));
    }

    /** Returns the answer to an earlier call, by node, and asks for a new one. For any thread. */
    public List<Map.Entry<String, Hold>> ask() {
        long nowNanos = System.nanoTime();
        if (nowNanos - askedAtNanos > STALE_NANOS) {
            answer = List.of();
        }
        askedAtNanos = nowNanos;
        asked = true;
        return answer;
    }

    void answerIfAsked() {
        if (asked && System.nanoTime() - pausedUntilNanos >= 0) {
            asked = false;
            long startNanos = System.nanoTime();
            answer = collect();
            pausedUntilNanos = startNanos + PAUSE_FACTOR * (System.nanoTime() - startNanos);
        }
    }

    /** For the task's thread. */
    public List<Map.Entry<String, Hold>> collect() {
        List<Map.Entry<String, Hold>> holds = new ArrayList<>();
        for (Map.Entry<String, Hold.Reporter> reporter : reporters) {
            try {
                Hold hold = reporter.getValue().hold();
                if (hold != null) {
                    holds.add(Map.entry(reporter.getKey(), hold));
                }
            } catch (RuntimeException e) {
                // Looking must not fail a task. If its store is broken, the next record will say so.
                LOG.debug(
                        "Node {} cannot say what it holds: {}",
                        reporter.getKey(),
                        e.getClass().getName());
            }
        }
        return holds;
    }
}
