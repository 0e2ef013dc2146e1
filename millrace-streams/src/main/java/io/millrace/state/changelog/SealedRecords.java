package io.millrace.state.changelog;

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
}
