package io.millrace.task;

import io.millrace.trace.Tracer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.jspecify.annotations.Nullable;

/** Where a task's output goes. Whoever commits the task must first know that all of it has arrived. */
public interface Outbox {
    /**
     * Sends a record, blocking while the producer's buffer is full. Without a handler, its arrays may change afterwards.
     *
     * @param onFailure asked, perhaps on another thread, if the record is refused; null means that this is fatal
     */
    void send(ProducerRecord<byte[], byte[]> record, @Nullable SendFailureHandler onFailure);

    /** How many partitions a topic has, for a custom partitioner. */
    int partitionCount(String topic);

    /** Whether it holds as much as one commit should take, so that the task should pause. */
    default boolean isFull() {
        return false;
    }

    /** Null unless the work that leads to its records is to be traced. */
    default @Nullable Tracer tracer() {
        return null;
    }

    /** The application's verdict on one record that could not be written. */
    @FunctionalInterface
    interface SendFailureHandler {
        ProductionExceptionHandler.Response onFailure(ProducerRecord<byte[], byte[]> record, Exception cause);
    }
}
