package io.millrace.simulation.cluster;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionAbortedException;

/** The methods of a {@link Producer} that the engine calls. Records wait in a buffer, and keep their order only within a partition. */
final class FakeProducer {
    private static final int MAX_LINGER_MS = 60;

    private record Send(
            ProducerRecord<byte[], byte[]> record, Callback callback, CompletableFuture<RecordMetadata> result) {}

    private final FakeCluster cluster;
    private final Link link;
    private final String thread;
    private final long transactionTimeoutMs;
    /** Null without transactions. */
    private final TransactionalId id;

    private final Map<TopicPartition, Queue<Send>> buffer = new TreeMap<>(FakeCluster.BY_NAME);
    private int epoch;
    private boolean inTransaction;
    private boolean commitUnanswered;
    private boolean lingering;
    private boolean closed;
    private long throttledUntilMs;
    /** Stays until an abort succeeds. */
    private KafkaException error;

    private boolean fatal;

    FakeProducer(FakeCluster cluster, Link link, Map<String, Object> settings) {
        this.cluster = cluster;
        this.link = link;
        this.thread = FakeCluster.threadOf(settings);
        this.transactionTimeoutMs = FakeCluster.number(settings, ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 60_000);
        this.id = settings.get(ProducerConfig.TRANSACTIONAL_ID_CONFIG) instanceof String name
                ? cluster.transactionalId(name)
                : null;
    }

    public void initTransactions() {
        link.request("initTransactions", () -> {
            cluster.requireTransactions();
            epoch = id.initialise(thread, transactionTimeoutMs);
        });
    }

    public void beginTransaction() {
        requireUsable();
        require(!inTransaction, "A transaction is open already.");
        inTransaction = true;
    }

    public List<PartitionInfo> partitionsFor(String topic) {
        return cluster.partitionsOf(topic);
    }

    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
        if (id == null) {
            cluster.witness.onPlainSend(thread);
        }
        link.pass("a send");
        requireUsable();
        require(id == null || inTransaction, "No transaction is open.");
        int partition = record.partition() != null
                ? record.partition()
                : Math.floorMod(
                        Arrays.hashCode(record.key()),
                        partitionsFor(record.topic()).size());
        Send send = new Send(record, callback, new CompletableFuture<>());
        buffer.computeIfAbsent(new TopicPartition(record.topic(), partition), first -> new ArrayDeque<>())
                .add(send);
        linger();
        return send.result();
    }

    private void linger() {
        if (!lingering && !buffer.isEmpty()) {
            lingering = true;
            cluster.time.after(cluster.time.between(1, MAX_LINGER_MS), () -> {
                lingering = false;
                if (link.isRunning() && !buffer.isEmpty() && cluster.time.nowMs() >= throttledUntilMs) {
                    deliverBatch();
                }
                linger();
            });
        }
    }

    private void deliverBatch() {
        TopicPartition partition = cluster.time.oneOf(List.copyOf(buffer.keySet()));
        Queue<Send> waiting = buffer.get(partition);
        Link.Fate fate = link.fateOf("a batch");
        int count = cluster.time.oneIn(3) ? cluster.time.between(1, waiting.size()) : waiting.size();
        List<Send> batch = Stream.generate(waiting::remove).limit(count).toList();
        throttledUntilMs = cluster.time.nowMs() + link.throttleMs(count);
        if (waiting.isEmpty()) {
            buffer.remove(partition);
        }
        try {
            long first = fate == Link.Fate.REQUEST_LOST ? -1 : append(cluster.log(partition), batch);
            if (fate != Link.Fate.ANSWERED) {
                throw new TimeoutException("A batch for %s expired.".formatted(partition));
            }
            for (int i = 0; i < count; i++) {
                RecordMetadata metadata = new RecordMetadata(partition, first, i, -1, -1, -1);
                batch.get(i).callback().onCompletion(metadata, null);
                batch.get(i).result().complete(metadata);
            }
        } catch (KafkaException e) {
            fail(partition, batch, e);
            if (id != null) {
                error = e;
                failBuffer(e);
            }
        }
    }

    private long append(Log log, List<Send> batch) {
        Transaction transaction = id == null ? null : id.current(epoch);
        if (transaction != null) {
            transaction.logs.add(log);
        }
        long first = log.highWatermark();
        batch.forEach(send -> log.append(send.record(), transaction));
        cluster.time.note(thread, "writes %s at %d..%d", log.partition, first, log.highWatermark() - 1);
        if (transaction == null) {
            batch.forEach(send -> cluster.witness.onAppend(thread, log.partition, send.record()));
        }
        return first;
    }

    private static void fail(TopicPartition partition, Collection<Send> sends, KafkaException cause) {
        for (Send send : sends) {
            send.callback().onCompletion(new RecordMetadata(partition, -1, -1, -1, -1, -1), cause);
            send.result().completeExceptionally(cause);
        }
    }

    private void failBuffer(KafkaException cause) {
        buffer.forEach((partition, sends) -> fail(partition, sends, cause));
        buffer.clear();
    }

    public void flush() {
        while (!buffer.isEmpty()) {
            if (cluster.time.nowMs() < throttledUntilMs) {
                cluster.time.runFor(throttledUntilMs - cluster.time.nowMs());
            }
            link.pass("a flush");
            if (!buffer.isEmpty()) {
                deliverBatch();
            }
        }
    }

    public void sendOffsetsToTransaction(
            Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata generation) {
        requireUsable();
        require(inTransaction, "No transaction is open.");
        if (!offsets.isEmpty()) {
            request(
                    "sendOffsetsToTransaction",
                    () -> cluster.group(generation.groupId()).commit(thread, generation, offsets, id.current(epoch)));
        }
    }

    public void commitTransaction() {
        require(inTransaction, "No transaction is open.");
        commitUnanswered = false;
        flush();
        requireUsable();
        try {
            request("commitTransaction", () -> id.commit(epoch));
        } catch (TimeoutException e) {
            commitUnanswered = true;
            throw e;
        }
        inTransaction = false;
    }

    public void abortTransaction() {
        require(inTransaction && !commitUnanswered, "No transaction is open, or its commit must be asked for again.");
        if (fatal) {
            throw error;
        }
        failBuffer(new TransactionAbortedException());
        request("abortTransaction", () -> id.abort(epoch));
        error = null;
        inTransaction = false;
    }

    private void request(String name, Runnable atBroker) {
        try {
            link.request(name, atBroker);
        } catch (TimeoutException e) {
            throw e;
        } catch (KafkaException e) {
            error = e;
            fatal = e instanceof ProducerFencedException
                    || e instanceof InvalidTxnStateException
                    || e instanceof InvalidPidMappingException
                    || e.getClass() == KafkaException.class;
            throw e;
        }
    }

    private void requireUsable() {
        require(!closed && !commitUnanswered, "The producer is closed, or its commit must be asked for again.");
        if (error != null) {
            throw new KafkaException("The producer is in an error state.", error);
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise);
        }
    }

    public void close(Duration timeout) {
        if (!timeout.isZero()) {
            flush();
        }
        failBuffer(new KafkaException("The producer was closed by force."));
        closed = true;
    }
}
