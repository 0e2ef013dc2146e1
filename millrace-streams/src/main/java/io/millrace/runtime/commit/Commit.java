package io.millrace.runtime.commit;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.processor.TaskId;

/** The seals that are committed together, and what the attempts so far have shown. One thread has it at a time. */
final class Commit implements AutoCloseable {
    final List<SealedTask> seals;

    /** The places in each seal of the records that the application's handler has chosen to skip. */
    final Map<TaskId, BitSet> skipped = new ConcurrentHashMap<>();

    /** What the handler wants sent in their place, under exactly-once. At most a few for each skipped record. */
    final Queue<ProducerRecord<byte[], byte[]>> deadLetters = new ConcurrentLinkedQueue<>();

    /** How many attempts have failed without saying why. */
    int unexplained;

    /** Set once its tasks are being dropped. */
    volatile boolean abandoned;

    Commit(List<SealedTask> seals) {
        this.seals = seals;
    }

    List<SealedTask> news() {
        return seals.stream().filter(SealedTask::isNews).toList();
    }

    int skippedRecords() {
        return skipped.values().stream().mapToInt(BitSet::cardinality).sum();
    }

    long bytes() {
        return seals.stream().mapToLong(SealedTask::bytes).sum();
    }

    int largestRecordBytes() {
        return seals.stream()
                .mapToInt(seal ->
                        Math.max(seal.records().largestBytes(), seal.changes().largestBytes()))
                .max()
                .orElse(0);
    }

    @Override
    public void close() {
        seals.forEach(seal -> seal.records().close());
    }
}
