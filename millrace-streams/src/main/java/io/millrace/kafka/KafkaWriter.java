package io.millrace.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes through one producer, which it replaces when a failure has left it unusable. */
final class KafkaWriter implements Writer {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaWriter.class);
    /** Each waits for {@code max.block.ms}. After them the next producer settles the outcome as it opens. */
    private static final int COMMIT_ATTEMPTS = 3;

    private final Supplier<Producer<byte[], byte[]>> connect;
    private final Function<Producer<byte[], byte[]>, OpenClients.Entry> register;
    private final boolean transactional;
    private final Set<String> missing;
    private final ClusterAdmin cluster;
    private final OversizeGuard guard;
    /** Asked for again after each commit, since topics may grow. */
    private final Map<String, Integer> partitionCounts = new HashMap<>();

    private @Nullable Connection connection;
    private Deliveries deliveries;
    private boolean inTransaction;

    private record Connection(Producer<byte[], byte[]> producer, OpenClients.Entry entry) {}

    KafkaWriter(
            Supplier<Producer<byte[], byte[]>> connect,
            Function<Producer<byte[], byte[]>, OpenClients.Entry> register,
            boolean transactional,
            WriteProfile profile,
            ClusterAdmin cluster) {
        this.connect = connect;
        this.register = register;
        this.transactional = transactional;
        this.missing = new HashSet<>(profile.missing());
        this.guard = new OversizeGuard(profile);
        this.cluster = cluster;
        this.deliveries = new Deliveries(transactional);
    }

    @Override
    public void open() {
        if (connection != null) {
            return;
        }
        Producer<byte[], byte[]> producer = connect.get();
        connection = new Connection(producer, register.apply(producer));
        if (transactional) {
            try {
                producer.initTransactions();
            } catch (KafkaException e) {
                disconnect(false);
                throw e instanceof RetriableException
                        ? new RecoverableException(
                                RecoverableException.Kind.UNANSWERED,
                                "The transaction coordinator did not answer. Exactly-once needs as many brokers as their transaction.state.log.replication.factor.",
                                e)
                        : Deliveries.transactionFailure(e);
            }
        }
    }

    private Producer<byte[], byte[]> producer() {
        return Objects.requireNonNull(connection, "The writer is not open.").producer();
    }

    @Override
    public void send(ProducerRecord<byte[], byte[]> record, @Nullable SendFailureHandler onFailure) {
        if (deliveries.failure() != null) {
            check();
        }
        if (onFailure == null) {
            requireTopic(record.topic());
            dispatch(record, deliveries.plain);
        } else {
            dispatch(record, deliveries.judgedBy(onFailure, record.topic()));
        }
    }

    @Override
    public void sendChangelog(ProducerRecord<byte[], byte[]> record) {
        if (deliveries.failure() != null) {
            check();
        }
        dispatch(record, deliveries.ofChangelog(record.topic(), record.partition()));
    }

    // The producer would say the same, but only after max.block.ms.
    private void requireTopic(String topic) {
        if (!missing.isEmpty() && missing.remove(topic)) {
            boolean absent = Futures.await(
                    cluster.describe(List.of(topic)).thenApply(Map::isEmpty).exceptionally(unknown -> false));
            if (absent) {
                throw deliveries.fail(Deliveries.missingTopic(topic, null));
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    private void dispatch(ProducerRecord<byte[], byte[]> record, Callback callback) {
        try {
            if (guard.mustFlushBefore(record)) {
                producer().flush();
            }
            begin();
            producer().send(record, callback);
        } catch (RuntimeException e) {
            throw deliveries.fail(Deliveries.sendFailure(record.topic(), e));
        }
    }

    private void begin() {
        if (transactional && !inTransaction) {
            producer().beginTransaction();
            inTransaction = true;
        }
    }

    @Override
    public int partitionCount(String topic) {
        Integer known = partitionCounts.get(topic);
        if (known != null) {
            return known;
        }
        requireTopic(topic);
        try {
            int count = producer().partitionsFor(topic).size();
            partitionCounts.put(topic, count);
            return count;
        } catch (RuntimeException e) {
            throw deliveries.fail(Deliveries.sendFailure(topic, e));
        }
    }

    @Override
    public @Nullable Stretch takeWritten(TopicPartition partition) {
        return deliveries.takeWritten(partition);
    }

    @Override
    public void check() {
        RuntimeException failure = deliveries.failure();
        // A transaction in which a send has failed takes no more records.
        while (!transactional && !deliveries.deadLetters.isEmpty()) {
            dispatch(deliveries.deadLetters.remove(), deliveries.plain);
        }
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void flush() {
        partitionCounts.clear();
        check();
        producer().flush();
        if (!deliveries.deadLetters.isEmpty()) {
            check();
            producer().flush();
        }
        check();
    }

    @Override
    public boolean isInTransaction() {
        return inTransaction;
    }

    @Override
    public void commit(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata generation) {
        partitionCounts.clear();
        check();
        try {
            begin();
            producer().sendOffsetsToTransaction(offsets, generation);
            commitTransaction();
        } catch (RuntimeException e) {
            throw deliveries.fail(Deliveries.transactionFailure(e));
        }
        inTransaction = false;
    }

    // After a time-out the outcome is unknown, and only asking again is allowed.
    private void commitTransaction() {
        for (int attempt = 1; ; attempt++) {
            try {
                producer().commitTransaction();
                return;
            } catch (TimeoutException e) {
                if (attempt == COMMIT_ATTEMPTS || deliveries.failure() != null) {
                    throw e;
                }
                LOG.warn("A commit has not been answered yet. Asking again.");
            }
        }
    }

    @Override
    public void abort() {
        boolean usable = deliveries.failure() == null;
        if (inTransaction) {
            inTransaction = false;
            try {
                producer().abortTransaction();
                usable = true;
            } catch (RuntimeException e) {
                LOG.debug("The producer cannot abort, and is replaced.", e);
                usable = false;
            }
        }
        if (!usable) {
            disconnect(!transactional);
        }
        deliveries = new Deliveries(transactional);
    }

    @Override
    public void close() {
        abort();
        disconnect(true);
    }

    /** Dead letters are worth a wait even though the work that caused them is given up. */
    private void disconnect(boolean awaitSends) {
        Connection closing = connection;
        connection = null;
        if (closing != null) {
            try {
                closing.producer().close(awaitSends ? closing.entry().closeTimeout() : Duration.ZERO);
            } finally {
                closing.entry().remove();
            }
        }
    }
}
