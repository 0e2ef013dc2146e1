package io.millrace.kafka;

import io.millrace.task.Outbox;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Writes the output and changelogs of one thread's tasks. Once a send has failed, every call but {@link #abort} and
 * {@link #close} throws that failure, so no commit can pass it by.
 */
public interface Writer extends Outbox, AutoCloseable {
    /** Makes the writer ready, at first and after an abort. Cheap if it is. May throw a {@link RecoverableException}. */
    void open();

    void sendChangelog(ProducerRecord<byte[], byte[]> record);

    /**
     * Where some records went in a partition. The offsets are -1 if the brokers did not say.
     *
     * @param end the offset after the last
     */
    record Stretch(long first, long end, long records) {
        /** Whether they follow this offset with nothing else in between. */
        public boolean continues(long offset) {
            return first == offset && end - first == records;
        }
    }

    /** Where the records for a changelog partition went since this was last asked, or null if there were none. */
    @Nullable
    Stretch takeWritten(TopicPartition partition);

    /** Throws if a send has failed. */
    void check();

    /** Returns once everything sent has arrived. */
    void flush();

    boolean isInTransaction();

    /** Commits what was sent together with the offsets, or throws a {@link RecoverableException}. Only under exactly-once. */
    void commit(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata generation);

    /** Gives up the open transaction, if any, and forgets failures. */
    void abort();

    @Override
    void close();
}
