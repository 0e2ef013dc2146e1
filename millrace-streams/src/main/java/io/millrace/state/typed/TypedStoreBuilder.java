package io.millrace.state.typed;

import io.millrace.state.Lifetime;
import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** Collects the options that every kind of store has. Logging starts on, and caching off. */
final class TypedStoreBuilder<S extends StateStore> implements ShapedStoreBuilder<S> {
    private final String name;
    private final StoreShape shape;
    private final Lifetime lifetime;
    private final @Nullable Serde<?> keySerde;
    private final @Nullable Serde<?> valueSerde;
    private final Factory<S> factory;
    private Map<String, String> logConfig = new HashMap<>();
    private boolean caching;
    private boolean logging = true;

    TypedStoreBuilder(
            String name,
            StoreShape shape,
            Lifetime lifetime,
            @Nullable Serde<?> keySerde,
            @Nullable Serde<?> valueSerde,
            Factory<S> factory) {
        this.name = name;
        this.shape = shape;
        this.lifetime = lifetime;
        this.keySerde = keySerde;
        this.valueSerde = valueSerde;
        this.factory = factory;
    }

    @Override
    public boolean cachingEnabled() {
        return caching;
    }

    @Override
    public StoreBuilder<S> withCachingEnabled() {
        if (shape.kind() == StoreKind.VERSIONED) {
            throw new IllegalStateException("A versioned store cannot have a cache.");
        }
        // A cache merges updates to a row, and duplicates must all be kept.
        caching = !shape.keepsDuplicates();
        return this;
    }

    @Override
    public StoreBuilder<S> withCachingDisabled() {
        caching = false;
        return this;
    }

    @Override
    public StoreBuilder<S> withLoggingEnabled(Map<String, String> config) {
        logConfig = new HashMap<>(Objects.requireNonNull(config, "config must not be null"));
        logging = true;
        return this;
    }

    @Override
    public StoreBuilder<S> withLoggingDisabled() {
        logConfig = new HashMap<>();
        logging = false;
        return this;
    }

    @Override
    public S build() {
        return factory.build(caching, logging);
    }

    @Override
    public Map<String, String> logConfig() {
        return logConfig;
    }

    @Override
    public boolean loggingEnabled() {
        return logging;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public StoreShape shape() {
        return shape;
    }

    @Override
    public Lifetime lifetime() {
        return lifetime;
    }

    @Override
    public @Nullable Serde<?> keySerde() {
        return keySerde;
    }

    @Override
    public @Nullable Serde<?> valueSerde() {
        return valueSerde;
    }

    @FunctionalInterface
    interface Factory<S> {
        S build(boolean caching, boolean logging);
    }
}
