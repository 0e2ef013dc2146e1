package io.millrace.kafka;

import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes through a producer with a transactional id. */
final class KafkaTransactionalWriter extends KafkaWriter implements TransactionalWriter {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaTransactionalWriter.class);

    /** Each waits for {@code max.block.ms}. After them the next producer settles the outcome as it opens. */
    private static final int COMMIT_ATTEMPTS = 3;

    /** The size is that after compression, which the producer can only guess, so a batch may turn out many times larger. */
    private static final int COMPRESSED_BATCH_BYTES = 64 << 10;

    private final int plainBatchBytes;
    private boolean initialized;
    private boolean inTransaction;
    private boolean compressesUnasked;

    KafkaTransactionalWriter(
            Map<String, Object> settings,
            Function<Map<String, Object>, Connection> connect,
            WriteProfile profile,
            ClusterAdmin cluster,
            boolean compressesUnasked) {
        super(settings, connect, profile, cluster);
        this.compressesUnasked = compressesUnasked;
        this.plainBatchBytes =
                (int) settings.getOrDefault(ProducerConfig.BATCH_SIZE_CONFIG, ClientTuning.USUAL_BATCH_BYTES);
        if (compressesUnasked) {
            configure(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
            configure(ProducerConfig.BATCH_SIZE_CONFIG, Math.min(plainBatchBytes, COMPRESSED_BATCH_BYTES));
        }
    }

    @Override
    public void open(int transactionTimeoutMs) {
        configure(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, transactionTimeoutMs);
        if (initialized) {
            return;
        }
        try {
            producer().initTransactions();
            initialized = true;
        } catch (RuntimeException e) {
            disconnect(false);
            throw e instanceof RetriableException
                    ? new RecoverableException(
                            RecoverableException.Kind.RETRY,
                            "The transaction coordinator did not answer. It needs as many brokers as their transaction.state.log.replication.factor.",
                            e)
                    : ProducerFailures.ofTransaction(e);
        }
    }

    @Override
    public void begin(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata generation) {
        try {
            inTransaction = true;
            producer().beginTransaction();
            producer().sendOffsetsToTransaction(offsets, generation);
        } catch (RuntimeException e) {
            throw ProducerFailures.ofTransaction(e);
        }
    }

    // After a time-out the outcome is unknown, and only asking again is allowed.
    @Override
    public void commit() {
        for (int attempt = 1; inTransaction; attempt++) {
            try {
                producer().commitTransaction();
                inTransaction = false;
            } catch (RuntimeException e) {
                if (!(e instanceof TimeoutException) || attempt == COMMIT_ATTEMPTS) {
                    throw ProducerFailures.ofTransaction(e);
                }
                LOG.warn("A commit has not been answered yet. Asking again.");
            }
        }
    }

    // An exception's class does not always say whether the producer survives it. Whether it can abort does.
    @Override
    public void abort() {
        if (inTransaction) {
            inTransaction = false;
            try {
                producer().abortTransaction();
            } catch (RuntimeException e) {
                LOG.debug("The producer cannot abort, and is replaced.", e);
                disconnect(false);
            }
        }
        forgetDeliveries();
    }

    @Override
    public boolean stopsCompressingAfter(RuntimeException failure) {
        if (!compressesUnasked || !ProducerFailures.concernsFormat(failure)) {
            return false;
        }
        stopCompressing("The cluster has refused a compressed batch");
        return true;
    }

    @Override
    public void expectRecordsOf(int bytes) {
        if (compressesUnasked && bytes > ClientTuning.MAX_COMPRESSED_RECORD_BYTES) {
            stopCompressing("A record has " + bytes + " bytes");
        }
    }

    private void stopCompressing(String reason) {
        LOG.info("{}, so internal topics are written without compression.", reason);
        compressesUnasked = false;
        configure(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none");
        configure(ProducerConfig.BATCH_SIZE_CONFIG, plainBatchBytes);
    }

    @Override
    void disconnect(boolean awaitSends) {
        initialized = false;
        super.disconnect(awaitSends);
    }
}
