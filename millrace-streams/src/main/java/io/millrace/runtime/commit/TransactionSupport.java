package io.millrace.runtime.commit;

import io.millrace.config.Guarantee;
import io.millrace.kafka.Clients;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.kafka.RecoverableException;
import io.millrace.plan.Plan;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether an instance commits in transactions. Unless the user has asked for exactly-once, it does without them where
 * the cluster offers none. Safe for any thread.
 */
public final class TransactionSupport {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionSupport.class);

    /** No thread has this number, so asking for its transactional id fences nobody. */
    private static final List<Integer> PROBE = List.of(0);

    private static final int PROBE_TIMEOUT_MS = 2_500;

    /** A coordinator that has never answered for so long, in a cluster that does, is not away for a moment. */
    private static final long MAX_AWAY_MS = 60_000;

    private static final long FIRST_REPROBE_MS = 5_000;
    private static final long LAST_REPROBE_MS = 300_000;
    private static final long NEVER = Long.MAX_VALUE;

    private enum State {
        UNKNOWN,
        OFFERED,
        LACKING
    }

    private final boolean required;
    private final boolean wanted;
    private final Clients clients;
    private final ClusterAdmin admin;
    private final LongSupplier clock;
    private volatile State state;
    private CompletableFuture<?> probe = CompletableFuture.completedFuture(null);
    private long awaySinceMs = NEVER;
    private long reprobeAtMs = NEVER;
    private long reprobePauseMs = FIRST_REPROBE_MS;
    private boolean warned;

    public TransactionSupport(Guarantee guarantee, Plan plan, Clients clients, ClusterAdmin admin, LongSupplier clock) {
        this.required = guarantee == Guarantee.EXACTLY_ONCE;
        this.wanted = required || plan.keepsCheckpoints();
        this.clients = clients;
        this.admin = admin;
        this.clock = clock;
        this.state = required ? State.OFFERED : wanted ? State.UNKNOWN : State.LACKING;
    }

    /** False if the application has nothing internal to write. */
    public boolean areWanted() {
        return wanted;
    }

    boolean areOffered() {
        return state == State.OFFERED;
    }

    /** Whether it is known that there are none to be had. */
    boolean areLacking() {
        return state == State.LACKING;
    }

    /** Sets about finding out, unless that is known or under way. It also asks now and then whether a coordinator has appeared. */
    public synchronized CompletableFuture<?> probeIfDue() {
        if (probe.isDone() && (state == State.UNKNOWN || clock.getAsLong() >= reprobeAtMs)) {
            reprobeAtMs = NEVER;
            probe = clients.fence(PROBE, PROBE_TIMEOUT_MS).thenRun(this::found).exceptionallyCompose(this::judge);
        }
        return probe;
    }

    /** For a commit thread. Waits for a probe if need be, and throws if the coordinator is away. */
    boolean awaitOffered() {
        if (state == State.UNKNOWN) {
            Futures.await(probeIfDue());
        }
        if (state == State.UNKNOWN) {
            // Such a wait ends by itself, and the application never asked for it, so task.timeout.ms does not count it.
            throw new RecoverableException(
                    RecoverableException.Kind.RETRY,
                    "The transaction coordinator is away.",
                    new IllegalStateException("It did not answer within %d ms.".formatted(PROBE_TIMEOUT_MS)));
        }
        return state == State.OFFERED;
    }

    private synchronized void found() {
        if (state == State.LACKING) {
            LOG.info("The cluster offers transactions now, and this instance uses them.");
        }
        state = State.OFFERED;
    }

    private CompletableFuture<Void> judge(Throwable failure) {
        RuntimeException cause = Futures.unwrap(failure);
        if (cause instanceof AuthenticationException) {
            return CompletableFuture.failedFuture(cause);
        }
        if (!(cause instanceof RetriableException)) {
            doWithout(cause);
            return CompletableFuture.completedFuture(null);
        }
        return admin.mayHaveTransactionCoordinator().handle((possible, unreachable) -> {
            unanswered(cause, unreachable == null, unreachable != null || possible);
            return null;
        });
    }

    private synchronized void unanswered(
            RuntimeException cause, boolean clusterAnswers, boolean coordinatorIsPossible) {
        long nowMs = clock.getAsLong();
        awaySinceMs = clusterAnswers ? Math.min(awaySinceMs, nowMs) : NEVER;
        if (state == State.LACKING || !coordinatorIsPossible || nowMs - awaySinceMs >= MAX_AWAY_MS) {
            doWithout(cause);
            reprobeAtMs = nowMs + reprobePauseMs;
            reprobePauseMs = Math.min(LAST_REPROBE_MS, 2 * reprobePauseMs);
        }
    }

    /** Returns false under exactly-once, which cannot do without. */
    synchronized boolean doWithout(Throwable cause) {
        if (required) {
            return false;
        }
        state = State.LACKING;
        if (!warned) {
            warned = true;
            LOG.warn(
                    "The cluster offers this application no transactions, so it runs without them, and a crash can count records twice."
                            + " Give it the right to write transactional ids that start with its application.id. With fewer than three"
                            + " brokers, set their transaction.state.log.replication.factor and transaction.state.log.min.isr to 1. Cause: {}",
                    cause.toString());
        }
        return true;
    }
}
