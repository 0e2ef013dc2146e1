package io.millrace.kafka;

import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Writes in transactions, for a commit thread. After any failure, call {@link #abort}. */
public interface TransactionalWriter extends Writer {
    /** Ends whatever the last producer with this transactional id left open. Cheap unless the producer is new. */
    void open(int transactionTimeoutMs);

    /**
     * Opens a transaction with its offsets. They come first, because the group refuses them from a former owner, which
     * thereby writes nothing; and because the next owner waits for the outcome of offsets that were accepted.
     */
    void begin(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata generation);

    /** If this throws, the transaction may or may not be committed. */
    void commit();

    /** Takes the size of the next transaction's largest record. Call it before {@link #open}, as it may replace the producer. */
    default void expectRecordsOf(int bytes) {}

    /** Gives up a compression that the user has not asked for, if that may be why a transaction has failed. */
    default boolean stopsCompressingAfter(RuntimeException failure) {
        return false;
    }
}
