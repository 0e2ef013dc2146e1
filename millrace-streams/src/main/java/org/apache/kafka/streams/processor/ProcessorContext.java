package org.apache.kafka.streams.processor;

import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;

/** The untyped context that the oldest form of deserialization handler receives. */
public interface ProcessorContext {
    String applicationId();

    TaskId taskId();

    /** The application's default key serde. */
    Serde<?> keySerde();

    /** The application's default value serde. */
    Serde<?> valueSerde();

    /** The directory for this task's local files. */
    File stateDir();

    StreamsMetrics metrics();

    /** The application's settings. */
    Map<String, Object> appConfigs();

    /** The settings whose names start with the prefix, with the prefix removed. */
    Map<String, Object> appConfigsWithPrefix(String prefix);

    void register(StateStore store, StateRestoreCallback stateRestoreCallback);

    /** Returns a global store, or a store that is connected to this processor. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    <S extends StateStore> S getStateStore(String name);

    /** Calls back at every interval, which must be at least a millisecond. Missed intervals are skipped. */
    Cancellable schedule(Duration interval, PunctuationType type, Punctuator callback);

    /** Calls back at the start time plus whole multiples of the interval. */
    default Cancellable schedule(Instant startTime, Duration interval, PunctuationType type, Punctuator callback) {
        throw new UnsupportedOperationException(getClass().getName() + " cannot schedule from a start time.");
    }

    /** Asks for a commit soon. It has not happened yet when this returns. */
    void commit();

    /** The wall-clock time as the engine last read it. */
    long currentSystemTimeMs();

    /** The highest record timestamp that this task has seen. */
    long currentStreamTimeMs();

    <K, V> void forward(K key, V value);

    <K, V> void forward(K key, V value, To to);

    /** The source topic, or null if the work did not start with a record, as in a punctuation. */
    String topic();

    /** The source partition, or -1 if there is no source record. */
    int partition();

    /** The source offset, or -1 if there is no source record. */
    long offset();

    long timestamp();

    Headers headers();
}
