package io.millrace.bench.loop;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** One workload, with all its state in maps that never expire. */
interface Logic {
    void process(ConsumerRecord<String, String> record, Sink sink);

    /** Writes the rows that have changed since the last commit. */
    default void flush(Sink sink) {}
}
