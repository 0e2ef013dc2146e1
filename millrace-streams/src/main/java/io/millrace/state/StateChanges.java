package io.millrace.state;

import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The changelog records of one seal. They never change, and any thread may read them, more than once, while the task
 * goes on. Each reading builds new records.
 *
 * <p>Sending all puts before all deletions leaves every changelog right: a deletion is listed only if no later put of
 * the seal has its key. A tombstone that must keep its place, as those of a versioned store do, counts as a put.
 */
public interface StateChanges {
    void forEachPut(Consumer<ProducerRecord<byte[], byte[]>> changelog);

    void forEachDeletion(Consumer<ProducerRecord<byte[], byte[]>> changelog);

    /** The puts, then the deletions. */
    default void forEach(Consumer<ProducerRecord<byte[], byte[]>> changelog) {
        forEachPut(changelog);
        forEachDeletion(changelog);
    }

    /** The earliest timestamp of a put to this changelog, or the highest long if none has one. */
    long oldestPutMs(String topic);

    /** Whether there are no records. There may still be something to {@link #prepare}. */
    boolean isEmpty();

    /** The size of the records' keys, values and headers, plus 32 bytes for each record. */
    long bytes();

    /** The same for the largest record. */
    int largestBytes();

    /**
     * Saves the sealed rows that no changelog could bring back, for {@link TaskState#resumeAt} to decide on after a
     * crash. Call it before Kafka commits. Calling it again does no harm.
     */
    void prepare();
}
