package io.millrace.kafka;

import io.millrace.trace.Tracer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Writes through one producer, which it creates at need and replaces when a failure has left it unusable. */
sealed class KafkaWriter implements Writer permits KafkaTransactionalWriter {
    private final Map<String, Object> settings;
    private final Function<Map<String, Object>, Connection> connect;
    private final boolean transactional;
    private final Set<String> missing = ConcurrentHashMap.newKeySet();
    private final ClusterAdmin cluster;

    // One for each thread that sends.
    private final OversizeGuard guard;
    private final OversizeGuard sealedGuard;

    /** Asked for again after each flush, since topics may grow. */
    private final Map<String, Integer> partitionCounts = new ConcurrentHashMap<>();

    private volatile @Nullable Connection connection;
    private volatile Deliveries deliveries;

    /** A producer, and its place among the open clients. */
    record Connection(Producer<byte[], byte[]> producer, OpenClients.Entry entry) {}

    KafkaWriter(
            Map<String, Object> settings,
            Function<Map<String, Object>, Connection> connect,
            WriteProfile profile,
            ClusterAdmin cluster) {
        this.settings = settings;
        this.connect = connect;
        this.transactional = settings.get(ProducerConfig.TRANSACTIONAL_ID_CONFIG) != null;
        this.missing.addAll(profile.missing());
        this.guard = new OversizeGuard(profile);
        this.sealedGuard = new OversizeGuard(profile);
        this.cluster = cluster;
        this.deliveries = new Deliveries(transactional, new KeptRecords(settings));
    }

    final Producer<byte[], byte[]> producer() {
        Connection current = connection;
        return (current == null ? connect() : current).producer();
    }

    private synchronized Connection connect() {
        Connection current = connection;
        if (current == null) {
            current = connect.apply(new HashMap<>(settings));
            connection = current;
        }
        return current;
    }

    /** Replaces the producer, unless it has this value already. */
    final synchronized void configure(String setting, Object value) {
        if (!value.equals(settings.put(setting, value))) {
            disconnect(false);
        }
    }

    @Override
    public final void send(ProducerRecord<byte[], byte[]> record, @Nullable SendFailureHandler onFailure) {
        Deliveries current = deliveries;
        dispatch(
                record,
                guard,
                onFailure == null ? current.plain : current.judgedBy(onFailure, record, false),
                onFailure == null);
    }

    @Override
    public final void sendSealed(ProducerRecord<byte[], byte[]> record, @Nullable SendFailureHandler onFailure) {
        Deliveries current = deliveries;
        Callback callback = onFailure == null ? current.tracked : current.judgedBy(onFailure, record, true);
        if (Tracer.AGENT == null) {
            dispatch(record, sealedGuard, callback, onFailure == null);
        } else {
            Tracer.AGENT.within(record.headers(), () -> dispatch(record, sealedGuard, callback, onFailure == null));
        }
    }

    @Override
    public final void sendDispensable(ProducerRecord<byte[], byte[]> record, Consumer<Exception> onRefusal) {
        dispatch(record, sealedGuard, deliveries.dispensable(onRefusal), /* mustArrive= */ false);
    }

    private void dispatch(
            ProducerRecord<byte[], byte[]> record, OversizeGuard order, Callback callback, boolean mustArrive) {
        if (deliveries.failure() != null) {
            check();
        }
        if (mustArrive) {
            requireTopic(record.topic());
        }
        handOver(record, order.mustFlushBefore(record), callback);
    }

    // The producer would say the same, but only after max.block.ms.
    private void requireTopic(String topic) {
        if (!missing.isEmpty() && missing.remove(topic)) {
            boolean absent = Futures.await(
                    cluster.describe(List.of(topic)).thenApply(Map::isEmpty).exceptionally(unknown -> false));
            if (absent) {
                throw deliveries.fail(ProducerFailures.missingTopic(topic, null));
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    private void handOver(ProducerRecord<byte[], byte[]> record, boolean flushFirst, Callback callback) {
        try {
            if (flushFirst) {
                producer().flush();
            }
            producer().send(record, callback);
        } catch (RuntimeException e) {
            if (transactional && e instanceof KafkaException && !(e instanceof InterruptException)) {
                // An earlier record has failed the transaction. Its callback, which knows why, may still be running.
                producer().flush();
            }
            throw deliveries.fail(ProducerFailures.ofSend(record.topic(), e, transactional));
        }
    }

    @Override
    public final int partitionCount(String topic) {
        Integer known = partitionCounts.get(topic);
        if (known != null) {
            return known;
        }
        requireTopic(topic);
        Connection asked = connect();
        try {
            int count = asked.producer().partitionsFor(topic).size();
            partitionCounts.put(topic, count);
            return count;
        } catch (RuntimeException e) {
            if (!asked.equals(connection)) {
                // The commit thread has replaced the producer meanwhile.
                return partitionCount(topic);
            }
            throw deliveries.fail(ProducerFailures.ofSend(topic, e, false));
        }
    }

    @Override
    public final Map<TopicPartition, Long> takeEnds() {
        return deliveries.takeEnds();
    }

    @Override
    public final void check() {
        RuntimeException failure = deliveries.failure();
        sendDeadLetters();
        if (failure != null) {
            throw failure;
        }
    }

    /** Each stays in the queue until it is sent, so that a flush cannot miss it. */
    private void sendDeadLetters() {
        Deliveries current = deliveries;
        // A transaction in which a send has failed takes no more records.
        if (transactional || current.deadLetters.isEmpty()) {
            return;
        }
        synchronized (current) {
            while (!current.deadLetters.isEmpty()) {
                handOver(current.deadLetters.element(), /* flushFirst= */ false, current.plain);
                current.deadLetters.remove();
            }
        }
    }

    @Override
    public final void flush() {
        partitionCounts.clear();
        int refusalsBefore = deliveries.refusals();
        check();
        if (connection != null) {
            producer().flush();
            // The other thread may have sent the dead letters of these refusals, but has not waited for them.
            if (deliveries.refusals() != refusalsBefore) {
                sendDeadLetters();
                producer().flush();
            }
        }
        check();
    }

    @Override
    public void abort() {
        // Dead letters are worth a wait even though the work that caused them is given up.
        if (deliveries.failure() != null) {
            disconnect(true);
        }
        forgetDeliveries();
    }

    final void forgetDeliveries() {
        deliveries = new Deliveries(transactional, new KeptRecords(settings));
    }

    @Override
    public final void close() {
        abort();
        disconnect(true);
    }

    /** Closes the producer. The next call creates another. */
    void disconnect(boolean awaitSends) {
        Connection closing;
        synchronized (this) {
            closing = connection;
            connection = null;
        }
        if (closing != null) {
            try {
                closing.producer().close(awaitSends ? closing.entry().closeTimeout() : Duration.ZERO);
            } finally {
                closing.entry().remove();
            }
        }
    }
}
