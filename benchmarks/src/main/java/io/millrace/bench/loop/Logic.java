package io.millrace.bench.loop;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** One workload, whose state never expires. */
interface Logic extends AutoCloseable {
    void process(ConsumerRecord<String, String> record, Sink sink);

    /** Writes the rows that have changed since the last commit. */
    default void flush(Sink sink) {}

    @Override
    default void close() {}
}
