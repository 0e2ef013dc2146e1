package io.millrace.api;

import io.millrace.dsl.OwnSteps;
import io.millrace.operator.timer.RowExpiry;
import io.millrace.plan.Graph;
import io.millrace.plan.StoreWithNode;
import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.StoreBuilder;

/** The builder of a processor's store whose rows expire. A topology takes the store from it, and adds the node that deletes them. */
record ExpiringStore<S extends StateStore>(StoreBuilder<S> store, long ageMs, boolean byWallClock)
        implements StoreBuilder<S>, StoreWithNode {
    ExpiringStore {
        if (!(Objects.requireNonNull(store, "store must not be null") instanceof ShapedStoreBuilder<?> shaped)
                || shaped.shape().kind() != StoreKind.KEY_VALUE) {
            throw new IllegalArgumentException(
                    "The rows of store %s cannot expire. Pass a builder of a key-value store as Stores returns it."
                            .formatted(store.name()));
        }
    }

    @Override
    public String addNode(Graph graph, List<String> parents) {
        return OwnSteps.addExpiry(graph, parents, new RowExpiry.Rule(name(), ageMs, byWallClock, false));
    }

    @Override
    public S build() {
        throw new IllegalStateException(
                "The rows of store %s expire only in a topology. Add the result of Expiry.after() to one as it is, or build the store that it was given."
                        .formatted(name()));
    }

    @Override
    public StoreBuilder<S> withCachingEnabled() {
        store.withCachingEnabled();
        return this;
    }

    @Override
    public StoreBuilder<S> withCachingDisabled() {
        store.withCachingDisabled();
        return this;
    }

    @Override
    public StoreBuilder<S> withLoggingEnabled(Map<String, String> config) {
        store.withLoggingEnabled(config);
        return this;
    }

    @Override
    public StoreBuilder<S> withLoggingDisabled() {
        store.withLoggingDisabled();
        return this;
    }

    @Override
    public Map<String, String> logConfig() {
        return store.logConfig();
    }

    @Override
    public boolean loggingEnabled() {
        return store.loggingEnabled();
    }

    @Override
    public String name() {
        return store.name();
    }
}
