package io.millrace.state;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** A store builder of ours, whose changelog topic is configured to suit its shape. */
public interface ShapedStoreBuilder<S extends StateStore> extends StoreBuilder<S> {
    StoreShape shape();

    Lifetime lifetime();

    boolean cachingEnabled();

    /** Null stands for the configured default. */
    @Nullable
    Serde<?> keySerde();

    @Nullable
    Serde<?> valueSerde();
}
