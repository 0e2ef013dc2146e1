package org.apache.kafka.streams.processor;

import java.io.File;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.annotation.InterfaceStability;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** What a state store can ask of its task. */
public interface StateStoreContext {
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

    /** Announces a store, with the callback that replays its changelog into it. Call it from the store's {@code init}. */
    void register(StateStore store, StateRestoreCallback stateRestoreCallback);

    /** Announces a store that also wants to hear of each commit. */
    @InterfaceStability.Evolving
    void register(StateStore store, StateRestoreCallback stateRestoreCallback, CommitCallback commitCallback);
}
