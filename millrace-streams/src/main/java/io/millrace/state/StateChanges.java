package io.millrace.state;

import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The changelog records of one commit. They are encoded as they are handed over, so that a commit needs no second copy
 * of the state. Valid until the task next processes anything.
 */
public interface StateChanges {
    void forEachPut(Consumer<ProducerRecord<byte[], byte[]>> changelog);

    /** Without transactions these must follow the puts: a crash in between may repeat a row, but never lose one. */
    void forEachDelete(Consumer<ProducerRecord<byte[], byte[]>> changelog);
}
