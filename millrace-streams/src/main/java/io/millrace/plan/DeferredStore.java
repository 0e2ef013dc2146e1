package io.millrace.plan;

import java.util.Optional;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.StoreBuilder;

/** A store builder of the DSL, whose type of store may depend on settings that arrive only with the application. */
public interface DeferredStore {
    StoreBuilder<?> under(StreamsConfig config);

    /** What its operator makes of the rows, in words, if the kind of store does not say it all. */
    Optional<String> layout();

    boolean hasGeneratedName();

    /** Whether it is a key-value store in which records wait for event time to pass. */
    boolean waitsForTime();
}
