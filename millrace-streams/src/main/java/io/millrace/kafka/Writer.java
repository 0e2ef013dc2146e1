package io.millrace.kafka;

import io.millrace.task.Outbox;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Writes through one producer. {@link #send} is for a processing thread and {@link #sendSealed} for its commit thread,
 * which may run side by side. Once a send has failed, every call but {@link #abort} and {@link #close} throws that
 * failure, so no commit can pass it by.
 */
public interface Writer extends Outbox, AutoCloseable {
    /** Sends a record of a commit, and notes where it goes. */
    void sendSealed(ProducerRecord<byte[], byte[]> record, @Nullable SendFailureHandler onFailure);

    /**
     * The offset after the last such record in each partition that has had one since this was last asked, or 0 if the
     * brokers did not say. To be asked after a {@link #flush}.
     */
    Map<TopicPartition, Long> takeEnds();

    /** Throws if a send has failed. */
    void check();

    /** Returns once everything that was sent before has arrived. */
    void flush();

    /** Gives up the open transaction, if any, and forgets failures. No other thread may be using the writer. */
    void abort();

    @Override
    void close();

    /**
     * Like {@link #sendSealed}, for a record that the application can do without. If the brokers refuse it for good, only
     * the listener is told, on any thread, and other sends go on. A transaction cannot go on like that.
     */
    void sendDispensable(ProducerRecord<byte[], byte[]> record, Consumer<Exception> onRefusal);
}
