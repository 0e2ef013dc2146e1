package org.apache.kafka.streams.state;

import java.util.Map;
import org.apache.kafka.streams.processor.StateStore;

/** Describes a store with its cache and changelog, and builds it once for each task. */
public interface StoreBuilder<T extends StateStore> {
    StoreBuilder<T> withCachingEnabled();

    StoreBuilder<T> withCachingDisabled();

    /** Backs the store with a changelog topic that has the given topic settings. */
    StoreBuilder<T> withLoggingEnabled(Map<String, String> config);

    /** Does without a changelog, so the contents cannot follow a task to another instance. */
    StoreBuilder<T> withLoggingDisabled();

    T build();

    /** The settings of the changelog topic. */
    Map<String, String> logConfig();

    boolean loggingEnabled();

    String name();
}
