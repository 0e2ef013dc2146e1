package io.millrace.plan;

import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.StoreBuilder;

/** A store builder of the DSL, whose type of store may depend on settings that arrive only with the application. */
public interface DeferredStore {
    StoreBuilder<?> under(StreamsConfig config);
}
