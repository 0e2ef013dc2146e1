package io.millrace.runtime.worker;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.runtime.thread.Mailbox;
import io.millrace.time.EndsListener;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks the brokers where the partitions of a thread's tasks end, before one of them counts as silent. The consumer knows
 * only what its last fetch showed, so to it a partition whose fetches stall looks like one that has nothing new.
 */
final class SilenceCheck {
    private static final long PAUSE_MS = 250;

    private final List<RunningTask> running;
    private final ClusterAdmin admin;
    private final Mailbox mailbox;
    private final LongSupplier clock;
    private long askedAtMs;
    private boolean unanswered;

    /** The list is the thread's own, and changes with its tasks. */
    SilenceCheck(List<RunningTask> running, ClusterAdmin admin, Mailbox mailbox, LongSupplier clock) {
        this.running = running;
        this.admin = admin;
        this.mailbox = mailbox;
        this.clock = clock;
    }

    /** An answer is not awaited for long, since the client asks for a deleted topic until it times out. */
    void askIfDue(long nowMs) {
        if (Math.abs(nowMs - askedAtMs) < (unanswered ? TimeWatch.LOST_MS : PAUSE_MS)) {
            return;
        }
        List<EndsListener> listeners = new ArrayList<>();
        List<TopicPartition> partitions = new ArrayList<>();
        for (RunningTask task : running) {
            EndsListener listener = task.task.awaitedEnds();
            if (listener != null) {
                listeners.add(listener);
                partitions.addAll(task.inputs());
            }
        }
        if (listeners.isEmpty()) {
            return;
        }
        long fromMs = clock.getAsLong();
        askedAtMs = fromMs;
        unanswered = true;
        // What lies behind someone else's open transaction is no backlog yet.
        var unused = admin.endOffsets(partitions, IsolationLevel.READ_COMMITTED).whenComplete((ends, failure) -> {
            boolean inReach = failure == null && clock.getAsLong() - fromMs <= TimeWatch.LOST_MS;
            mailbox.post(() -> {
                unanswered &= askedAtMs != fromMs;
                listeners.forEach(listener -> listener.hear(inReach ? ends : null));
            });
        });
    }
}
