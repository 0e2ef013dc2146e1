package io.millrace.runtime.commit;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.RecoverableException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps a thread that was frozen from sending anything before the group has confirmed it. Nothing fences a record that
 * is sent outside a transaction, so it would arrive after those of the tasks' next owner.
 *
 * <p>A thread cannot see its heartbeats. But if its clock leaps, as after a long collection or a SIGSTOP, the whole
 * process may have stood still. A slow record looks the same, and costs one question. Used by a processing thread and
 * its commit thread.
 */
public final class SessionGuard {
    /** Each waits for some seconds. */
    private static final int MAX_QUESTIONS = 12;

    /** Once a poll is overdue, the thread can be expelled at any moment. */
    private static final long OVERDUE_PROOF_MS = 250;

    private final ClusterAdmin admin;
    private final LongSupplier clock;
    private final long maxLeapMs;
    private final long maxPollIntervalMs;
    private final AtomicInteger leaps = new AtomicInteger();
    private volatile int confirmedLeaps;
    private volatile long seenAtMs;
    private volatile long trustedUntilMs = Long.MAX_VALUE;
    private volatile String memberId = "";
    private volatile Set<TopicPartition> partitions = Set.of();
    private volatile @Nullable RecoverableException expulsion;

    public SessionGuard(ClusterAdmin admin, long sessionTimeoutMs, long maxPollIntervalMs, LongSupplier clock) {
        this.admin = admin;
        this.clock = clock;
        // The last heartbeat may have been a third of the session before the freeze.
        this.maxLeapMs = sessionTimeoutMs / 2;
        this.maxPollIntervalMs = maxPollIntervalMs;
        this.seenAtMs = clock.getAsLong();
    }

    /** Follows each poll, with the time at which that began. */
    public void polled(long startMs, String currentMemberId) {
        memberId = currentMemberId;
        trustedUntilMs = startMs + maxPollIntervalMs;
        look();
    }

    public void owns(Set<TopicPartition> inputs) {
        partitions = inputs;
    }

    /** Returns if the thread may send. Once it has thrown, it does so until the tasks have been dropped. */
    void require() {
        while (look() > trustedUntilMs || leaps.get() != confirmedLeaps || expulsion != null) {
            check();
            askGroup();
        }
    }

    /** Returns if the group says that the thread still has its tasks, whether or not its clock has leapt. */
    public void confirm() {
        leaps.incrementAndGet();
        require();
    }

    void check() {
        RecoverableException failure = expulsion;
        if (failure != null) {
            throw failure;
        }
    }

    void tasksDropped() {
        expulsion = null;
    }

    private long look() {
        long lastMs = seenAtMs;
        long nowMs = clock.getAsLong();
        if (nowMs != lastMs) {
            if (nowMs - lastMs > maxLeapMs) {
                leaps.incrementAndGet();
            }
            seenAtMs = nowMs;
        }
        return nowMs;
    }

    private void askGroup() {
        int asked = leaps.get();
        RuntimeException doubt = new IllegalStateException("The group no longer counts it as their owner.");
        for (int question = 0; question < MAX_QUESTIONS; question++) {
            try {
                if (!Futures.await(admin.members()).confirms(memberId, partitions)) {
                    break;
                }
            } catch (RetriableException e) {
                doubt = e;
                continue;
            } catch (GroupIdNotFoundException e) {
                break;
            } catch (ApiException e) {
                LoggerFactory.getLogger(SessionGuard.class).debug("The cluster does not say who is in the group.", e);
            }
            confirmedLeaps = asked;
            trustedUntilMs = Math.max(trustedUntilMs, clock.getAsLong() + OVERDUE_PROOF_MS);
            return;
        }
        expulsion = new RecoverableException(
                RecoverableException.Kind.ABORTED,
                "The thread stood still, and the group has not confirmed that it still has its tasks. If records take long to process, raise max.poll.interval.ms.",
                doubt);
    }
}
