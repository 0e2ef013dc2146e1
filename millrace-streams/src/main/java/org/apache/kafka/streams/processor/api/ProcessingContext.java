package org.apache.kafka.streams.processor.api;

import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;

/** What a processor can ask of its task, apart from forwarding. */
public interface ProcessingContext {
    String applicationId();

    TaskId taskId();

    /** Where the record being processed was read, or empty if there is none, as in a punctuation. */
    Optional<RecordMetadata> recordMetadata();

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
}
