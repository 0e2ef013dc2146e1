package io.millrace.state.changelog;

import java.util.LongSummaryStatistics;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** One store's part of a seal. It never changes. */
public interface SealedRecords {
    void forEachPut(Consumer<ProducerRecord<byte[], byte[]>> changelog);

    void forEachDeletion(Consumer<ProducerRecord<byte[], byte[]>> changelog);

    /** The sum of {@link ChangelogRecords#bytesOf} over the records. */
    long bytes();

    /** The size of the largest record. */
    int largestBytes();

    /** The earliest timestamp of a put to this changelog, or the highest long if none has one. */
    default long oldestPutMs(String topic) {
        LongSummaryStatistics timesMs = new LongSummaryStatistics();
        forEachPut(record -> {
            if (record.timestamp() != null && record.topic().equals(topic)) {
                timesMs.accept(record.timestamp());
            }
        });
        return timesMs.getMin();
    }
}
