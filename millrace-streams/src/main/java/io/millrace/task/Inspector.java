package io.millrace.task;

import io.millrace.node.Hold;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells another thread what only a task's own may read: what its nodes hold, and which keys are frequent in its input. It
 * does nothing unless it has been asked lately.
 */
public final class Inspector {
    private static final Logger LOG = LoggerFactory.getLogger(Inspector.class);

    /** An answer may need a scan. Over time, the pauses between answers are this many times as long as those took. */
    private static final long PAUSE_FACTOR = 200;

    /** How much of an earlier pause counts, so that one slow answer does not delay the next. */
    private static final long CREDIT_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** For how long after a question it samples keys. */
    private static final long ATTENTION_MS = 15_000;

    private static final long SAMPLING_MS = 100;

    /** The holds are by node. */
    public record Answer(List<Map.Entry<String, Hold>> holds, List<FrequentKey> keys) {}

    private final Inputs inputs;
    private final List<Map.Entry<String, Hold.Reporter>> reporters = new CopyOnWriteArrayList<>();
    private long pausedUntilNanos = System.nanoTime() - CREDIT_NANOS;

    /** Null while nobody looks. */
    private @Nullable Map<InputQueue<?, ?>, RecentKeys> keys;

    private long answeredAtMs;
    private long sampledAtMs;
    private volatile @Nullable CompletableFuture<?> question;
    private volatile Answer answer = new Answer(List.of(), List.of());

    Inspector(Inputs inputs) {
        this.inputs = inputs;
    }

    void add(String node, Hold.Reporter reporter) {
        reporters.add(Map.entry(node, reporter));
    }

    /** Completes when there is a new {@link #answer}, which a task that is paused or stuck never gives. For one other thread at a time. */
    public CompletableFuture<?> ask() {
        CompletableFuture<?> open = question;
        if (open == null) {
            open = new CompletableFuture<>();
            question = open;
        }
        return open;
    }

    /** The nodes that can hold records. For any thread. */
    public List<String> reportingNodes() {
        return reporters.stream().map(Map.Entry::getKey).toList();
    }

    /** The latest. For any thread. */
    public Answer answer() {
        return answer;
    }

    void beforeBatch(long nowMs) {
        inputs.waitsFor = null;
        if (keys != null && Math.abs(nowMs - sampledAtMs) >= SAMPLING_MS) {
            sampledAtMs = nowMs;
            for (InputQueue<?, ?> queue : inputs.all()) {
                keys.computeIfAbsent(queue, RecentKeys::new).sample(nowMs);
            }
        }
    }

    void answerIfAsked(long nowMs) {
        CompletableFuture<?> open = question;
        if (open != null && System.nanoTime() - pausedUntilNanos >= 0) {
            long startNanos = System.nanoTime();
            // The first answer may load classes, which says nothing of the next.
            long factor = keys == null ? 1 : PAUSE_FACTOR;
            keys = keys == null ? new HashMap<>() : keys;
            answer = new Answer(
                    holds(),
                    keys.values().stream()
                            .flatMap(recent -> recent.frequent(nowMs).stream())
                            .toList());
            answeredAtMs = nowMs;
            question = null;
            pausedUntilNanos = startNanos
                    - Math.min(CREDIT_NANOS, startNanos - pausedUntilNanos)
                    + factor * (System.nanoTime() - startNanos);
            open.complete(null);
        } else if (keys != null && open == null && Math.abs(nowMs - answeredAtMs) > ATTENTION_MS) {
            keys = null;
        }
    }

    /** By node. For the task's thread. */
    public List<Map.Entry<String, Hold>> holds() {
        List<Map.Entry<String, Hold>> holds = new ArrayList<>();
        Hold.Cause waitsFor = inputs.waitsFor;
        for (InputQueue<?, ?> queue : inputs.all()) {
            if (waitsFor != null && queue.hasHead()) {
                holds.add(Map.entry(queue.source(), new Hold(waitsFor, queue.size(), -1, queue.headTimestampMs())));
            }
        }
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
