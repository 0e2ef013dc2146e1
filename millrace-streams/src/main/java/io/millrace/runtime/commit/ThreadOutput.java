package io.millrace.runtime.commit;

import io.millrace.config.Guarantee;
import io.millrace.config.RuntimeSettings;
import io.millrace.kafka.Writer;
import io.millrace.plan.Plan;
import io.millrace.task.Outbox;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** What the outboxes of one thread's tasks share: its producers, and a bound on the records that wait. */
final class ThreadOutput {
    private final Guarantee guarantee;
    private final Set<String> repartitionTopics;
    private final long maxWaitingBytes;
    private final Writer writer;
    private final SessionGuard session;
    private final TransactionSupport transactions;
    private final TransactionLimits limits;
    private long waitingBytes;
    private long sentAtOnce;

    /** @param writer the plain one, or under exactly-once the only one */
    ThreadOutput(
            Plan plan,
            RuntimeSettings settings,
            Writer writer,
            SessionGuard session,
            TransactionSupport transactions,
            TransactionLimits limits) {
        this.guarantee = settings.guarantee();
        this.repartitionTopics = guarantee == Guarantee.EXACT_STATE
                ? new HashSet<>(plan.repartitionTopics().keySet())
                : Set.of();
        this.maxWaitingBytes = settings.outboxBytes();
        this.writer = writer;
        this.session = session;
        this.transactions = transactions;
        this.limits = limits;
    }

    boolean isTransactional(String topic) {
        return guarantee == Guarantee.EXACTLY_ONCE || repartitionTopics.contains(topic);
    }

    boolean mayHaveTransactions() {
        return !transactions.areLacking();
    }

    void send(ProducerRecord<byte[], byte[]> record, Outbox.@Nullable SendFailureHandler onFailure) {
        session.require();
        sentAtOnce++;
        writer.send(record, onFailure);
    }

    long sentAtOnce() {
        return sentAtOnce;
    }

    int partitionCount(String topic) {
        return writer.partitionCount(topic);
    }

    /** Throws if a record that was sent at once has failed, even if a processor caught that. */
    void check() {
        session.check();
        if (guarantee != Guarantee.EXACTLY_ONCE) {
            writer.check();
        }
    }

    RecordBuffer newBuffer() {
        return new RecordBuffer(maxWaitingBytes);
    }

    void countWaiting(long bytes) {
        waitingBytes += bytes;
    }

    boolean isFull() {
        return waitingBytes >= maxWaitingBytes || waitingBytes >= limits.maxBytes();
    }

    /** Whether the waiting records and this much for the changelogs make a transaction as large as it should be. */
    boolean fillsTransaction(long changelogBytes) {
        return mayHaveTransactions() && waitingBytes + changelogBytes >= limits.maxChangelogBytes();
    }
}
