package io.millrace.metrics;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What a source node records of one of its topics. */
public final class SourceMetrics {
    private final TaskMetrics task;
    private final Traffic traffic;
    private final Tally processed;
    private final Tally ages;

    SourceMetrics(TaskMetrics task, Traffic traffic, Tally processed, Tally ages) {
        this.task = task;
        this.traffic = traffic;
        this.processed = processed;
        this.ages = ages;
    }

    /** For each record, even one that is then skipped. */
    public void read(ConsumerRecord<byte[], byte[]> record) {
        traffic.add(record.key(), record.value(), record.headers());
    }

    public void processing(long timestampMs) {
        processed.add(1);
        ages.add((double) (task.batchStartMs - timestampMs));
    }
}
