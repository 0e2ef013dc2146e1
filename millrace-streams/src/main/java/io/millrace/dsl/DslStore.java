package io.millrace.dsl;

import io.millrace.plan.DeferredStore;
import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** A store that the DSL creates. Its type and format may depend on settings, so the real builder is made late. */
final class DslStore implements StoreBuilder<StateStore>, DeferredStore {
    /** Makes the real builder. Caching and logging are set on it afterwards. */
    @FunctionalInterface
    interface Recipe {
        /** The format is {@code TIMESTAMPED} or {@code HEADERS}. */
        StoreBuilder<?> builder(DslStoreSuppliers suppliers, DslStoreFormat format);
    }

    private final String name;
    private final @Nullable DslStoreSuppliers chosen;
    private final @Nullable TopologyConfig topologyConfig;
    private final Recipe recipe;
    private final Names names;
    private Optional<String> layout = Optional.empty();
    private boolean waitsForTime;
    private boolean caching;
    private boolean logging = true;
    private Map<String, String> logConfig = Map.of();

    /** Starts with logging and without caching. {@code chosen} is the operator's own type of store, if it has one. */
    DslStore(Dsl dsl, String name, @Nullable DslStoreSuppliers chosen, Recipe recipe) {
        this.name = name;
        this.chosen = chosen;
        this.topologyConfig = dsl.config();
        this.recipe = recipe;
        this.names = dsl.names;
    }

    /** Says what the rows mean. The words are kept in Kafka and compared at the next start, so they must not change. */
    DslStore holding(String rows) {
        layout = Optional.of(rows);
        return this;
    }

    DslStore waitingForTime() {
        waitsForTime = true;
        return this;
    }

    @Override
    public boolean waitsForTime() {
        return waitsForTime;
    }

    @Override
    public Optional<String> layout() {
        return layout;
    }

    @Override
    public boolean hasGeneratedName() {
        return names.isUnnamed(name);
    }

    @Override
    public StoreBuilder<?> under(StreamsConfig config) {
        boolean headers = StreamsConfig.DSL_STORE_FORMAT_HEADERS.equalsIgnoreCase(
                config.getString(StreamsConfig.DSL_STORE_FORMAT_CONFIG));
        return builder(new TopologyConfig(config), headers ? DslStoreFormat.HEADERS : DslStoreFormat.TIMESTAMPED);
    }

    /** Whether its rows may leave the heap, given the type of store that operators get unless they choose one. */
    boolean isPersistent(DslStoreSuppliers usual, DslStoreFormat format) {
        return recipe.builder(chosen == null ? usual : chosen, format) instanceof ShapedStoreBuilder<?> shaped
                && shaped.shape().persistent();
    }

    private StoreBuilder<?> builder(@Nullable TopologyConfig application, DslStoreFormat format) {
        DslStoreSuppliers suppliers = Optional.ofNullable(chosen)
                .or(() -> Optional.ofNullable(topologyConfig).flatMap(TopologyConfig::resolveDslStoreSuppliers))
                .or(() -> Optional.ofNullable(application).flatMap(TopologyConfig::resolveDslStoreSuppliers))
                .orElse(BuiltInDslStoreSuppliers.ROCKS_DB);
        StoreBuilder<?> builder = recipe.builder(suppliers, format);
        if (caching
                && !(builder instanceof ShapedStoreBuilder<?> shaped
                        && shaped.shape().kind() == StoreKind.VERSIONED)) {
            builder.withCachingEnabled();
        }
        return logging ? builder.withLoggingEnabled(logConfig) : builder.withLoggingDisabled();
    }

    /** Reached only when a {@code ProcessorWrapper} has put a builder of its own around this one. */
    @Override
    public StateStore build() {
        return (topologyConfig == null
                        ? builder(null, DslStoreFormat.TIMESTAMPED)
                        : under(topologyConfig.applicationConfigs))
                .build();
    }

    @Override
    public DslStore withCachingEnabled() {
        caching = true;
        return this;
    }

    @Override
    public DslStore withCachingDisabled() {
        caching = false;
        return this;
    }

    @Override
    public DslStore withLoggingEnabled(Map<String, String> config) {
        logging = true;
        logConfig = config;
        return this;
    }

    @Override
    public DslStore withLoggingDisabled() {
        logging = false;
        logConfig = Map.of();
        return this;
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
}
