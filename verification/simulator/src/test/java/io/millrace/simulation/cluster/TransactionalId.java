package io.millrace.simulation.cluster;

import java.util.List;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;

/** What the transaction coordinator knows of one transactional id. */
final class TransactionalId {
    private final FakeCluster cluster;
    private String thread = "";
    private int epoch;
    private long timeoutMs;
    private Transaction open;
    private boolean timedOut;
    private boolean forgotten;
    private List<Runnable> markers = List.of();

    TransactionalId(FakeCluster cluster) {
        this.cluster = cluster;
    }

    /** Returns the epoch of the one producer that may use the id from now on. */
    int initialise(String thread, long timeoutMs) {
        fence();
        this.thread = thread;
        this.timeoutMs = timeoutMs;
        return epoch;
    }

    void fence() {
        end(false, "is fenced");
        writeMarkers();
        timedOut = false;
        forgotten = false;
        epoch++;
    }

    /** The transaction that a write joins. A new one waits for the markers of the last. */
    Transaction current(int producerEpoch) {
        requireKnown();
        if (producerEpoch != epoch || timedOut) {
            throw new InvalidProducerEpochException("The producer was fenced, or its transaction timed out.");
        }
        if (open == null) {
            writeMarkers();
            open = new Transaction(cluster.time.nowMs());
        }
        return open;
    }

    void commit(int producerEpoch) {
        requireUnfenced(producerEpoch);
        if (timedOut) {
            throw new InvalidTxnStateException("The transaction has been aborted.");
        }
        if (open != null) {
            end(true, "commits");
            cluster.witness.onCommit();
        }
    }

    void abort(int producerEpoch) {
        requireUnfenced(producerEpoch);
        end(false, "is aborted");
        timedOut = false;
    }

    void expire() {
        if (open != null && cluster.time.nowMs() - open.startedMs > timeoutMs) {
            end(false, "times out");
            timedOut = true;
        }
    }

    void forget() {
        forgotten |= open == null;
    }

    private void requireKnown() {
        if (forgotten) {
            cluster.time.note(thread, "finds that its transactional id has expired");
            throw new InvalidPidMappingException("The transactional id has expired.");
        }
    }

    private void requireUnfenced(int producerEpoch) {
        requireKnown();
        if (producerEpoch != epoch) {
            throw new ProducerFencedException("A newer producer has the transactional id.");
        }
    }

    private void end(boolean commit, String how) {
        if (open != null) {
            cluster.time.note(thread, "transaction %s", how);
            markers = open.decide(commit);
            markers.forEach(marker -> cluster.time.after(cluster.markerDelayMs(), marker));
            open = null;
        }
    }

    private void writeMarkers() {
        markers.forEach(Runnable::run);
        markers = List.of();
    }
}
