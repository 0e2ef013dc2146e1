package io.millrace.conformance.broker;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.processor.StateRestoreListener;

/** Counts what an instance restores. */
final class Restores implements StateRestoreListener {
    final AtomicInteger started = new AtomicInteger();
    final AtomicInteger ended = new AtomicInteger();
    final AtomicInteger records = new AtomicInteger();

    /** Starts the instance with a listener. */
    static Restores of(KafkaStreams streams) {
        Restores restores = new Restores();
        streams.setGlobalStateRestoreListener(restores);
        streams.start();
        return restores;
    }

    @Override
    public void onRestoreStart(TopicPartition partition, String store, long start, long end) {
        started.incrementAndGet();
    }

    @Override
    public void onBatchRestored(TopicPartition partition, String store, long lastOffset, long count) {
        records.addAndGet((int) count);
    }

    @Override
    public void onRestoreEnd(TopicPartition partition, String store, long total) {
        ended.incrementAndGet();
    }
}
