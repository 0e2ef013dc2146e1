package org.apache.kafka.streams;

import static org.apache.kafka.streams.StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.ENSURE_EXPLICIT_INTERNAL_RESOURCE_NAMING_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.MAX_TASK_IDLE_MS_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.PROCESSOR_WRAPPER_CLASS_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.TASK_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG;

import io.millrace.config.ConfigRules;
import io.millrace.config.Definitions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.errors.DeserializationExceptionHandler;
import org.apache.kafka.streams.errors.ProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.state.DslStoreSuppliers;

/**
 * The settings that a topology needs while it is being defined. Pass one to {@code StreamsBuilder} or {@code Topology}
 * for settings such as {@code processor.wrapper.class} to take effect.
 */
@SuppressWarnings("deprecation") // Deprecated settings are still obeyed.
public class TopologyConfig extends AbstractConfig {
    private static final ConfigDef DEFINITIONS = definitions();

    /** The name of the topology, or null. Only a named topology can override the application's settings. */
    public final String topologyName;

    /** The settings of the whole application. */
    public final StreamsConfig applicationConfigs;

    /** The settings that were given for this topology. */
    public final Properties topologyOverrides;

    /** Whether {@code processing.guarantee} is exactly-once. */
    public final boolean eosEnabled;

    /** The value of {@code buffered.records.per.partition}. */
    public final int maxBufferedSize;

    /** The value of {@code statestore.cache.max.bytes}, or of its older name. */
    public final long cacheSize;

    /** The value of {@code max.task.idle.ms}. */
    public final long maxTaskIdleMs;

    /** The value of {@code task.timeout.ms}. */
    public final long taskTimeoutMs;

    /** The value of {@code default.dsl.store}. */
    public final String storeType;

    /** The value of {@code dsl.store.suppliers.class}. */
    public final Class<?> dslStoreSuppliers;

    /** Creates a configured extractor on each call. */
    public final Supplier<TimestampExtractor> timestampExtractorSupplier;

    /** Creates a configured handler on each call. */
    public final Supplier<DeserializationExceptionHandler> deserializationExceptionHandlerSupplier;

    /** Creates a configured handler on each call. */
    public final Supplier<ProcessingExceptionHandler> processingExceptionHandlerSupplier;

    /** The value of {@code ensure.explicit.internal.resource.naming}. */
    public final boolean ensureExplicitInternalResourceNaming;

    /** The value of {@code enable.transactional.statestores}. */
    public final boolean transactionalStateStoresEnabled;

    /** Takes everything from the application's settings. */
    public TopologyConfig(StreamsConfig globalAppConfigs) {
        this(null, globalAppConfigs, propertiesOf(globalAppConfigs));
    }

    /** Takes the application's settings and, if the topology has a name, lays the overrides over them. */
    public TopologyConfig(String topologyName, StreamsConfig globalAppConfigs, Properties topologyOverrides) {
        super(DEFINITIONS, topologyOverrides, false);
        this.topologyName = topologyName;
        this.applicationConfigs = globalAppConfigs;
        this.topologyOverrides = topologyOverrides;

        eosEnabled = ConfigRules.isExactlyOnce(globalAppConfigs);
        ensureExplicitInternalResourceNaming =
                globalAppConfigs.getBoolean(ENSURE_EXPLICIT_INTERNAL_RESOURCE_NAMING_CONFIG);
        transactionalStateStoresEnabled = globalAppConfigs.getBoolean(TRANSACTIONAL_STATE_STORES_CONFIG);
        processingExceptionHandlerSupplier = globalAppConfigs::processingExceptionHandler;

        maxBufferedSize = valueOf(BUFFERED_RECORDS_PER_PARTITION_CONFIG, AbstractConfig::getInt);
        cacheSize = valueOf(STATESTORE_CACHE_MAX_BYTES_CONFIG, AbstractConfig::getLong);
        maxTaskIdleMs = valueOf(MAX_TASK_IDLE_MS_CONFIG, AbstractConfig::getLong);
        taskTimeoutMs = valueOf(TASK_TIMEOUT_MS_CONFIG, AbstractConfig::getLong);
        storeType = valueOf(StreamsConfig.DEFAULT_DSL_STORE_CONFIG, AbstractConfig::getString);
        dslStoreSuppliers = valueOf(DSL_STORE_SUPPLIERS_CLASS_CONFIG, AbstractConfig::getClass);
        timestampExtractorSupplier =
                () -> instanceOf(DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG, TimestampExtractor.class);
        deserializationExceptionHandlerSupplier =
                () -> instanceOf(DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG, DeserializationExceptionHandler.class);
    }

    /** @deprecated Reads only {@code default.dsl.store}. Use {@link #resolveDslStoreSuppliers()}. */
    @Deprecated
    public Materialized.StoreType parseStoreType() {
        return StreamsConfig.IN_MEMORY.equals(storeType)
                ? Materialized.StoreType.IN_MEMORY
                : Materialized.StoreType.ROCKS_DB;
    }

    /** Returns the stores that the user chose for DSL operators, or nothing if the choice was left open. */
    public Optional<DslStoreSuppliers> resolveDslStoreSuppliers() {
        if (isSet(DSL_STORE_SUPPLIERS_CLASS_CONFIG)) {
            return Optional.ofNullable(instanceOf(DSL_STORE_SUPPLIERS_CLASS_CONFIG, DslStoreSuppliers.class));
        }
        return isSet(StreamsConfig.DEFAULT_DSL_STORE_CONFIG) ? Optional.of(parseStoreType()) : Optional.empty();
    }

    /** Returns whether the topology has a name. */
    public boolean isNamedTopology() {
        return topologyName != null;
    }

    /** Returns the settings for one task, with an extractor and handlers of its own. */
    public TaskConfig getTaskConfig() {
        return new TaskConfig(this);
    }

    private AbstractConfig sourceOf(String name) {
        return isNamedTopology() && topologyOverrides.containsKey(ConfigRules.nameInUse(this, name))
                ? this
                : applicationConfigs;
    }

    private boolean isSet(String name) {
        return sourceOf(name).originals().containsKey(name);
    }

    private <T> T valueOf(String name, BiFunction<AbstractConfig, String, T> getter) {
        AbstractConfig source = sourceOf(name);
        return getter.apply(source, ConfigRules.nameInUse(source, name));
    }

    private <T> T instanceOf(String name, Class<T> type) {
        AbstractConfig source = sourceOf(name);
        return source.getConfiguredInstance(ConfigRules.nameInUse(source, name), type);
    }

    private static Properties propertiesOf(StreamsConfig config) {
        var properties = new Properties();
        config.originals().forEach((name, value) -> {
            if (value != null) {
                properties.put(name, value);
            }
        });
        return properties;
    }

    private static ConfigDef definitions() {
        var definitions = new ConfigDef();
        List.of(
                        PROCESSOR_WRAPPER_CLASS_CONFIG,
                        DSL_STORE_SUPPLIERS_CLASS_CONFIG,
                        StreamsConfig.DEFAULT_DSL_STORE_CONFIG,
                        ENSURE_EXPLICIT_INTERNAL_RESOURCE_NAMING_CONFIG)
                .forEach(name -> definitions.define(Definitions.of(name)));
        // These have no default here: null stands for the application's value.
        for (String name : List.of(
                BUFFERED_RECORDS_PER_PARTITION_CONFIG,
                STATESTORE_CACHE_MAX_BYTES_CONFIG,
                StreamsConfig.CACHE_MAX_BYTES_BUFFERING_CONFIG,
                DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG,
                StreamsConfig.DEFAULT_DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG,
                DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG,
                MAX_TASK_IDLE_MS_CONFIG,
                TASK_TIMEOUT_MS_CONFIG)) {
            ConfigDef.ConfigKey key = Definitions.of(name);
            definitions.define(name, key.type, null, key.importance, key.documentation);
        }
        return definitions;
    }

    /** Names and readers of settings that are meant for tests and tools, and may change in any release. */
    public static class InternalConfig {
        public static final String ENABLE_PROCESS_PROCESSVALUE_FIX = "__enable.process.processValue.fix__";

        public InternalConfig() {}

        /** Reads a boolean or its text; anything else gives the default. */
        public static boolean getBoolean(Map<String, Object> configs, String key, boolean defaultValue) {
            return StreamsConfig.InternalConfig.getBoolean(configs, key, defaultValue);
        }
    }

    /** The settings of one task. Each field is that of the {@link TopologyConfig}, or comes from its supplier. */
    public static class TaskConfig {
        public final long maxTaskIdleMs;
        public final long taskTimeoutMs;
        public final int maxBufferedSize;
        public final TimestampExtractor timestampExtractor;
        public final DeserializationExceptionHandler deserializationExceptionHandler;
        public final ProcessingExceptionHandler processingExceptionHandler;
        public final boolean eosEnabled;
        public final boolean transactionalStateStoresEnabled;

        private TaskConfig(TopologyConfig topology) {
            maxTaskIdleMs = topology.maxTaskIdleMs;
            taskTimeoutMs = topology.taskTimeoutMs;
            maxBufferedSize = topology.maxBufferedSize;
            timestampExtractor = topology.timestampExtractorSupplier.get();
            deserializationExceptionHandler = topology.deserializationExceptionHandlerSupplier.get();
            processingExceptionHandler = topology.processingExceptionHandlerSupplier.get();
            eosEnabled = topology.eosEnabled;
            transactionalStateStoresEnabled = topology.transactionalStateStoresEnabled;
        }
    }
}
