package io.millrace.plan;

import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A store within a frozen {@link Subtopology}.
 *
 * @param log what it is rebuilt from, or null if it cannot be
 * @param serdeTopic the topic name that its serdes are given, whether or not that topic exists
 * @param changelogConfig the settings with which its changelog is created
 * @param ofDsl whether the DSL has made it
 * @param layout see {@link DeferredStore#layout}
 * @param keepsTime whether event time expires or releases what it holds
 */
public record PlannedStore(
        StoreBuilder<?> builder,
        @Nullable StoreLog log,
        String serdeTopic,
        Map<String, String> changelogConfig,
        boolean ofDsl,
        Optional<String> layout,
        boolean hasGeneratedName,
        boolean keepsTime) {
    public String name() {
        return builder.name();
    }

    /** Whether event time expires its rows. */
    public boolean expires() {
        return keepsTime
                && !(builder instanceof ShapedStoreBuilder<?> shaped
                        && shaped.shape().kind() == StoreKind.KEY_VALUE);
    }

    /** A builder of the application's own has to build a store to tell. */
    public boolean isPersistent() {
        return builder instanceof ShapedStoreBuilder<?> shaped
                ? shaped.shape().persistent()
                : builder.build().persistent();
    }

    /** Whether it is one of ours that keeps all its rows on the heap. */
    public boolean isOnHeap() {
        return builder instanceof ShapedStoreBuilder<?> shaped
                && !shaped.shape().persistent();
    }

    boolean mayCache() {
        return !(builder instanceof ShapedStoreBuilder<?> shaped) || shaped.cachingEnabled();
    }
}
