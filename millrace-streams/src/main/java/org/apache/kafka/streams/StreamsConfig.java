package org.apache.kafka.streams;

import io.millrace.compat.RemovedFromStreamsConfig;
import io.millrace.config.ClientConfigs;
import io.millrace.config.ClientTags;
import io.millrace.config.ConfigRules;
import io.millrace.config.Definitions;
import io.millrace.config.Optimizations;
import io.millrace.support.ClientsRelease;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.errors.DeserializationExceptionHandler;
import org.apache.kafka.streams.errors.ProcessingExceptionHandler;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.TimestampExtractor;

/**
 * The settings of an application. Only {@code application.id} and {@code bootstrap.servers} are required.
 *
 * <p>A client setting without a prefix, such as {@code ssl.truststore.location}, goes to each client that knows it, and
 * a setting that nobody knows goes to all of them, for their plug-ins. A prefix narrows it down, and the narrowest
 * wins: {@code main.consumer.} over {@code consumer.} over none. Settings named {@code millrace.*} are Millrace's own,
 * and go to no client.
 */
public class StreamsConfig extends AbstractConfig implements RemovedFromStreamsConfig {
    /**
     * A thread number for callers of {@link #getMainConsumerConfigs} that have no thread.
     *
     * @deprecated Pass any number.
     */
    @Deprecated
    public static final int DUMMY_THREAD_INDEX = 1;

    /** The {@code max.task.idle.ms} with which a task never waits for an input. */
    public static final long MAX_TASK_IDLE_MS_DISABLED = -1L;

    /** The {@code state.cleanup.dir.max.age.ms} with which no state is too old. */
    public static final long STATE_CLEANUP_DIR_MAX_AGE_MS_DISABLED = -1L;

    /** The most client tags that an instance can have. */
    public static final int MAX_RACK_AWARE_ASSIGNMENT_TAG_LIST_SIZE = 5;

    /** The most characters in a client tag's key. */
    public static final int MAX_RACK_AWARE_ASSIGNMENT_TAG_KEY_LENGTH = 20;

    /** The most characters in a client tag's value. */
    public static final int MAX_RACK_AWARE_ASSIGNMENT_TAG_VALUE_LENGTH = 30;

    /** Marks a topic setting for the internal topics that the application creates. */
    public static final String TOPIC_PREFIX = "topic.";

    /** Marks a setting for all consumers. */
    public static final String CONSUMER_PREFIX = "consumer.";

    /** Marks a setting for the consumers of input topics. */
    public static final String MAIN_CONSUMER_PREFIX = "main.consumer.";

    /** Marks a setting for the consumers of changelogs. */
    public static final String RESTORE_CONSUMER_PREFIX = "restore.consumer.";

    /** Marks a setting for the consumer that feeds global stores. */
    public static final String GLOBAL_CONSUMER_PREFIX = "global.consumer.";

    /** Marks a setting for the producers. */
    public static final String PRODUCER_PREFIX = "producer.";

    /** Marks a setting for the admin client. */
    public static final String ADMIN_CLIENT_PREFIX = "admin.";

    /** Marks a tag that says where this instance runs, such as {@code client.tag.zone}. */
    public static final String CLIENT_TAG_PREFIX = "client.tag.";

    /** For {@code topology.optimization}: no rewrite. */
    public static final String NO_OPTIMIZATION = "none";

    /** For {@code topology.optimization}: every rewrite. */
    public static final String OPTIMIZE = "all";

    /** For {@code topology.optimization}: a table's input topic serves as its changelog. */
    public static final String REUSE_KTABLE_SOURCE_TOPICS = "reuse.ktable.source.topics";

    /** For {@code topology.optimization}: operators after one change of key share a repartition topic. */
    public static final String MERGE_REPARTITION_TOPICS = "merge.repartition.topics";

    /** For {@code topology.optimization}: an inner join of a stream with itself uses one store. */
    public static final String SINGLE_STORE_SELF_JOIN = "single.store.self.join";

    /** For {@code processing.guarantee}: no record is lost, but a failure may repeat some. */
    public static final String AT_LEAST_ONCE = "at_least_once";

    /** For {@code processing.guarantee}: outputs, state and offsets are committed in one transaction. */
    public static final String EXACTLY_ONCE_V2 = "exactly_once_v2";

    /** For {@code rack.aware.assignment.strategy}: racks play no part. */
    public static final String RACK_AWARE_ASSIGNMENT_STRATEGY_NONE = "none";

    /** For {@code rack.aware.assignment.strategy}: read as little as possible across racks. */
    public static final String RACK_AWARE_ASSIGNMENT_STRATEGY_MIN_TRAFFIC = "min_traffic";

    /** For {@code rack.aware.assignment.strategy}: spread each sub-topology first, then save traffic. */
    public static final String RACK_AWARE_ASSIGNMENT_STRATEGY_BALANCE_SUBTOPOLOGY = "balance_subtopology";

    /** The only value of {@code built.in.metrics.version}. */
    public static final String METRICS_LATEST = "latest";

    /** How many changelog offsets an instance may be behind on a task and still count as caught up. */
    public static final String ACCEPTABLE_RECOVERY_LAG_CONFIG = "acceptable.recovery.lag";

    /** Whether the owner's operating system group may write to the state directory. */
    public static final String ALLOW_OS_GROUP_WRITE_ACCESS_CONFIG = "allow.os.group.write.access";

    /** Names the application: its consumer group, the prefix of its internal topics, and its state directory. */
    public static final String APPLICATION_ID_CONFIG = "application.id";

    /** The host:port at which other instances can send queries to this one. */
    public static final String APPLICATION_SERVER_CONFIG = "application.server";

    /** The host:port pairs of the brokers through which to find the cluster. */
    public static final String BOOTSTRAP_SERVERS_CONFIG = "bootstrap.servers";

    /** How many fetched records may wait for one partition before it is paused. */
    public static final String BUFFERED_RECORDS_PER_PARTITION_CONFIG = "buffered.records.per.partition";

    /** The generation of metric names to use. */
    public static final String BUILT_IN_METRICS_VERSION_CONFIG = "built.in.metrics.version";

    /**
     * The older name of {@code statestore.cache.max.bytes}, which wins if both are set.
     *
     * @deprecated Use {@link #STATESTORE_CACHE_MAX_BYTES_CONFIG}.
     */
    @Deprecated
    public static final String CACHE_MAX_BYTES_BUFFERING_CONFIG = "cache.max.bytes.buffering";

    /** The prefix of the ids of this instance's threads and clients. If empty, it is made from the application id. */
    public static final String CLIENT_ID_CONFIG = "client.id";

    /** The time between commits. Unless you set it, it adapts to the load. */
    public static final String COMMIT_INTERVAL_MS_CONFIG = "commit.interval.ms";

    /** How long an unused connection stays open. */
    public static final String CONNECTIONS_MAX_IDLE_MS_CONFIG = "connections.max.idle.ms";

    /** The KafkaClientSupplier that creates the consumers, producers and admin client. */
    public static final String DEFAULT_CLIENT_SUPPLIER_CONFIG = "default.client.supplier";

    /**
     * The older name of {@code deserialization.exception.handler}, which wins if both are set.
     *
     * @deprecated Use {@link #DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG}.
     */
    @Deprecated
    public static final String DEFAULT_DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG =
            "default.deserialization.exception.handler";

    /** The DeserializationExceptionHandler that decides about input that cannot be read. */
    public static final String DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG = "deserialization.exception.handler";

    /**
     * The older name of {@code production.exception.handler}, which wins if both are set.
     *
     * @deprecated Use {@link #PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG}.
     */
    @Deprecated
    public static final String DEFAULT_PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG =
            "default.production.exception.handler";

    /** The ProductionExceptionHandler that decides about output that cannot be serialized or sent. */
    public static final String PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG = "production.exception.handler";

    /**
     * The built-in kind of store for DSL operators, unless {@code dsl.store.suppliers.class} is set.
     *
     * @deprecated Use {@link #DSL_STORE_SUPPLIERS_CLASS_CONFIG}.
     */
    @Deprecated
    public static final String DEFAULT_DSL_STORE_CONFIG = "default.dsl.store";

    /**
     * For {@code default.dsl.store}: stores on disk.
     *
     * @deprecated Use {@link #DSL_STORE_SUPPLIERS_CLASS_CONFIG}.
     */
    @Deprecated
    public static final String ROCKS_DB = "rocksDB";

    /**
     * For {@code default.dsl.store}: stores on the heap.
     *
     * @deprecated Use {@link #DSL_STORE_SUPPLIERS_CLASS_CONFIG}.
     */
    @Deprecated
    public static final String IN_MEMORY = "in_memory";

    /**
     * The default of {@code default.dsl.store}.
     *
     * @deprecated Use {@link #DSL_STORE_SUPPLIERS_CLASS_CONFIG}.
     */
    @Deprecated
    public static final String DEFAULT_DSL_STORE = "rocksDB";

    /** Whether queries that name no isolation level see uncommitted writes. */
    public static final String DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_CONFIG =
            "default.interactive.query.isolation.level";

    /** The default of {@code default.interactive.query.isolation.level}. */
    public static final String DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_DEFAULT = "READ_UNCOMMITTED";

    /** The DslStoreSuppliers that makes the stores of DSL operators that name none. */
    public static final String DSL_STORE_SUPPLIERS_CLASS_CONFIG = "dsl.store.suppliers.class";

    /** Whether the stores of DSL operators also keep record headers. */
    public static final String DSL_STORE_FORMAT_CONFIG = "dsl.store.format";

    /** For {@code dsl.store.format}: headers are not stored. */
    public static final String DSL_STORE_FORMAT_DEFAULT = "DEFAULT";

    /** For {@code dsl.store.format}: headers are stored. */
    public static final String DSL_STORE_FORMAT_HEADERS = "HEADERS";

    /** The Serde for keys wherever the topology names none. */
    public static final String DEFAULT_KEY_SERDE_CLASS_CONFIG = "default.key.serde";

    /** The Serde for values wherever the topology names none. */
    public static final String DEFAULT_VALUE_SERDE_CLASS_CONFIG = "default.value.serde";

    /** The TimestampExtractor for sources that name none. */
    public static final String DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG = "default.timestamp.extractor";

    /** Whether metrics are sent to brokers that subscribe to them. */
    public static final String ENABLE_METRICS_PUSH_CONFIG = "enable.metrics.push";

    /** Has no effect: stores always keep uncommitted writes apart from committed ones. */
    public static final String TRANSACTIONAL_STATE_STORES_CONFIG = "enable.transactional.statestores";

    /** Whether to refuse a topology in which a store or an internal topic has a generated name. */
    public static final String ENSURE_EXPLICIT_INTERNAL_RESOURCE_NAMING_CONFIG =
            "ensure.explicit.internal.resource.naming";

    /** The group protocol. Both values are accepted, and Millrace uses the classic protocol for either. */
    public static final String GROUP_PROTOCOL_CONFIG = "group.protocol";

    /** The default of {@code group.protocol}. */
    public static final String DEFAULT_GROUP_PROTOCOL = "classic";

    /** The topic to which the built-in handlers send records that failed. */
    public static final String ERRORS_DEAD_LETTER_QUEUE_TOPIC_NAME_CONFIG = "errors.dead.letter.queue.topic.name";

    /** The time between log lines that sum up the work done. */
    public static final String LOG_SUMMARY_INTERVAL_MS_CONFIG = "log.summary.interval.ms";

    /**
     * How long a task waits for an input that is empty on the broker before it goes on with its other inputs. With -1
     * it does not even wait for records that the broker already has.
     */
    public static final String MAX_TASK_IDLE_MS_CONFIG = "max.task.idle.ms";

    /** How many extra copies of state may be catching up at once, so that their tasks can move. */
    public static final String MAX_WARMUP_REPLICAS_CONFIG = "max.warmup.replicas";

    /** How old a client's view of the cluster may get before it is refreshed. Unless you set it, the main consumer uses 5000. */
    public static final String METADATA_MAX_AGE_CONFIG = "metadata.max.age.ms";

    /** How many samples a rate or an average is computed from. */
    public static final String METRICS_NUM_SAMPLES_CONFIG = "metrics.num.samples";

    /** The finest level of metrics to record. */
    public static final String METRICS_RECORDING_LEVEL_CONFIG = "metrics.recording.level";

    /** The MetricsReporter classes that are told about every metric. */
    public static final String METRIC_REPORTER_CLASSES_CONFIG = "metric.reporters";

    /** The time that one sample covers. */
    public static final String METRICS_SAMPLE_WINDOW_MS_CONFIG = "metrics.sample.window.ms";

    /** How many spare copies of each task's state other instances keep up to date. */
    public static final String NUM_STANDBY_REPLICAS_CONFIG = "num.standby.replicas";

    /** How many threads process records in this instance. */
    public static final String NUM_STREAM_THREADS_CONFIG = "num.stream.threads";

    /** How long a thread with nothing to do waits for input. */
    public static final String POLL_MS_CONFIG = "poll.ms";

    /** Passed on to a TaskAssignor. The built-in assignment does not probe. */
    public static final String PROBING_REBALANCE_INTERVAL_MS_CONFIG = "probing.rebalance.interval.ms";

    /** The ProcessingExceptionHandler that decides about a record on which a processor throws. */
    public static final String PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG = "processing.exception.handler";

    /**
     * Unset, a failure can repeat outputs but leaves state exact. With at_least_once, state can count a record
     * twice too. With exactly_once_v2 nothing repeats.
     */
    public static final String PROCESSING_GUARANTEE_CONFIG = "processing.guarantee";

    /** The ProcessorWrapper that gets to wrap each processor. It takes effect through a TopologyConfig. */
    public static final String PROCESSOR_WRAPPER_CLASS_CONFIG = "processor.wrapper.class";

    /** The least time between deletions of processed records from repartition topics. */
    public static final String REPARTITION_PURGE_INTERVAL_MS_CONFIG = "repartition.purge.interval.ms";

    /** The size of a socket's receive buffer; -1 leaves it to the operating system. */
    public static final String RECEIVE_BUFFER_CONFIG = "receive.buffer.bytes";

    /** What rack-aware assignment charges for each task that it moves. */
    public static final String RACK_AWARE_ASSIGNMENT_NON_OVERLAP_COST_CONFIG = "rack.aware.assignment.non_overlap_cost";

    /** Whether and how tasks are placed in the racks that hold their partitions. */
    public static final String RACK_AWARE_ASSIGNMENT_STRATEGY_CONFIG = "rack.aware.assignment.strategy";

    /** The client tags in which the instances that hold copies of one task should differ. */
    public static final String RACK_AWARE_ASSIGNMENT_TAGS_CONFIG = "rack.aware.assignment.tags";

    /** What rack-aware assignment charges for each partition that is read from another rack. */
    public static final String RACK_AWARE_ASSIGNMENT_TRAFFIC_COST_CONFIG = "rack.aware.assignment.traffic_cost";

    /** The first pause before connecting to a broker again. */
    public static final String RECONNECT_BACKOFF_MS_CONFIG = "reconnect.backoff.ms";

    /** The longest pause before connecting to a broker again. */
    public static final String RECONNECT_BACKOFF_MAX_MS_CONFIG = "reconnect.backoff.max.ms";

    /** The replication factor of new internal topics; -1 takes the broker's default. */
    public static final String REPLICATION_FACTOR_CONFIG = "replication.factor";

    /** How long a client waits for the answer to a request. */
    public static final String REQUEST_TIMEOUT_MS_CONFIG = "request.timeout.ms";

    /** The pause before a failed request is tried again. */
    public static final String RETRY_BACKOFF_MS_CONFIG = "retry.backoff.ms";

    /** The RocksDBConfigSetter that adjusts the options of RocksDB. */
    public static final String ROCKSDB_CONFIG_SETTER_CLASS_CONFIG = "rocksdb.config.setter";

    /** How connections to brokers are encrypted and authenticated. */
    public static final String SECURITY_PROTOCOL_CONFIG = "security.protocol";

    /** The size of a socket's send buffer; -1 leaves it to the operating system. */
    public static final String SEND_BUFFER_CONFIG = "send.buffer.bytes";

    /** How long the local state of a task is kept after the task has moved away. */
    public static final String STATE_CLEANUP_DELAY_MS_CONFIG = "state.cleanup.delay.ms";

    /** Local state left untouched for longer than this is deleted at start; -1 keeps it. */
    public static final String STATE_CLEANUP_DIR_MAX_AGE_MS_CONFIG = "state.cleanup.dir.max.age.ms";

    /** The directory for local state. Instances of one application on one machine each need their own. */
    public static final String STATE_DIR_CONFIG = "state.dir";

    /**
     * How many bytes of table updates an instance may hold back, to emit only the latest for each key. With 0 every
     * update is emitted.
     */
    public static final String STATESTORE_CACHE_MAX_BYTES_CONFIG = "statestore.cache.max.bytes";

    /** If set, how many bytes of uncommitted writes bring on an early commit; -1 sets no limit. */
    public static final String STATESTORE_UNCOMMITTED_MAX_BYTES_CONFIG = "statestore.uncommitted.max.bytes";

    /** The name of a TaskAssignor class to use in place of the built-in assignment. */
    public static final String TASK_ASSIGNOR_CLASS_CONFIG = "task.assignor.class";

    /** How long a task may keep running into time-outs before it fails. */
    public static final String TASK_TIMEOUT_MS_CONFIG = "task.timeout.ms";

    /** The Kafka Streams release whose format to write to the repartition topics of table aggregations. */
    public static final String UPGRADE_FROM_CONFIG = "upgrade.from";

    /** Which rewrites of a DSL topology to apply: all, none, or a comma-separated list. */
    public static final String TOPOLOGY_OPTIMIZATION_CONFIG = "topology.optimization";

    /**
     * The Serde for the key inside a windowed key, for plain consumers and producers.
     *
     * @deprecated Use the constant of the windowed serializer or deserializer.
     */
    @Deprecated
    public static final String WINDOWED_INNER_CLASS_SERDE = "windowed.inner.class.serde";

    /**
     * The window length from which a plain consumer works out the end of a windowed key.
     *
     * @deprecated Use the constant of {@code TimeWindowedDeserializer}.
     */
    @Deprecated
    public static final String WINDOW_SIZE_MS_CONFIG = "window.size.ms";

    /** How much longer than its store a window changelog keeps records, to allow for clock drift. */
    public static final String WINDOW_STORE_CHANGE_LOG_ADDITIONAL_RETENTION_MS_CONFIG =
            "windowstore.changelog.additional.retention.ms";

    /**
     * Whether {@code processing.exception.handler} also covers the processors of global stores.
     *
     * @deprecated Kafka Streams means to drop this switch and leave the behaviour on.
     */
    @Deprecated
    public static final String PROCESSING_EXCEPTION_HANDLER_GLOBAL_ENABLED_CONFIG =
            "processing.exception.handler.global.enabled";

    /** Has no effect: only members of a streams-protocol group describe their topology to the broker. */
    public static final String TOPOLOGY_DESCRIPTION_PUSH_ENABLED_CONFIG = "topology.description.push.enabled";

    // The values of upgrade.from.
    public static final String UPGRADE_FROM_24 = "2.4";
    public static final String UPGRADE_FROM_25 = "2.5";
    public static final String UPGRADE_FROM_26 = "2.6";
    public static final String UPGRADE_FROM_27 = "2.7";
    public static final String UPGRADE_FROM_28 = "2.8";
    public static final String UPGRADE_FROM_30 = "3.0";
    public static final String UPGRADE_FROM_31 = "3.1";
    public static final String UPGRADE_FROM_32 = "3.2";
    public static final String UPGRADE_FROM_33 = "3.3";
    public static final String UPGRADE_FROM_34 = "3.4";
    public static final String UPGRADE_FROM_35 = "3.5";
    public static final String UPGRADE_FROM_36 = "3.6";
    public static final String UPGRADE_FROM_37 = "3.7";
    public static final String UPGRADE_FROM_38 = "3.8";
    public static final String UPGRADE_FROM_39 = "3.9";
    public static final String UPGRADE_FROM_40 = "4.0";
    public static final String UPGRADE_FROM_41 = "4.1";
    public static final String UPGRADE_FROM_42 = "4.2";
    public static final String UPGRADE_FROM_43 = "4.3";

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String BUFFERED_RECORDS_PER_PARTITION_DOC = describe(BUFFERED_RECORDS_PER_PARTITION_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String CACHE_MAX_BYTES_BUFFERING_DOC = describe(CACHE_MAX_BYTES_BUFFERING_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String DEFAULT_CLIENT_SUPPLIER_DOC = describe(DEFAULT_CLIENT_SUPPLIER_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String DEFAULT_DESERIALIZATION_EXCEPTION_HANDLER_CLASS_DOC =
            describe(DEFAULT_DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String DEFAULT_DSL_STORE_DOC = describe(DEFAULT_DSL_STORE_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_DOC =
            describe(DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String ENABLE_METRICS_PUSH_DOC = describe(ENABLE_METRICS_PUSH_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String MAX_TASK_IDLE_MS_DOC = describe(MAX_TASK_IDLE_MS_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String PROCESSING_EXCEPTION_HANDLER_CLASS_DOC =
            describe(PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String RACK_AWARE_ASSIGNMENT_NON_OVERLAP_COST_DOC =
            describe(RACK_AWARE_ASSIGNMENT_NON_OVERLAP_COST_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String RACK_AWARE_ASSIGNMENT_STRATEGY_DOC = describe(RACK_AWARE_ASSIGNMENT_STRATEGY_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String RACK_AWARE_ASSIGNMENT_TRAFFIC_COST_DOC =
            describe(RACK_AWARE_ASSIGNMENT_TRAFFIC_COST_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String STATESTORE_CACHE_MAX_BYTES_DOC = describe(STATESTORE_CACHE_MAX_BYTES_CONFIG);

    /** @deprecated Read the description from {@link #configDef()}. */
    @Deprecated
    public static final String TASK_TIMEOUT_MS_DOC = describe(TASK_TIMEOUT_MS_CONFIG);

    /**
     * Parses, checks and logs the settings.
     *
     * @throws ConfigException if one is missing, invalid, or at odds with another
     */
    public StreamsConfig(Map<?, ?> props) {
        this(props, true);
    }

    /** Parses and checks the settings, and logs them if asked to. */
    protected StreamsConfig(Map<?, ?> props, boolean doLog) {
        super(definitions(), props, doLog);
        ConfigRules.check(this);
    }

    private static ConfigDef definitions() {
        ClientsRelease.require();
        return Definitions.all();
    }

    /** Returns a copy of the definitions of all Kafka Streams settings. */
    public static ConfigDef configDef() {
        return definitions();
    }

    /** Returns the name under which a setting reaches all consumers. */
    public static String consumerPrefix(String name) {
        return CONSUMER_PREFIX + name;
    }

    /** Returns the name under which a setting reaches only the consumers of input topics. */
    public static String mainConsumerPrefix(String name) {
        return MAIN_CONSUMER_PREFIX + name;
    }

    /** Returns the name under which a setting reaches only the consumers of changelogs. */
    public static String restoreConsumerPrefix(String name) {
        return RESTORE_CONSUMER_PREFIX + name;
    }

    /** Returns the name under which a setting reaches only the consumer of global stores. */
    public static String globalConsumerPrefix(String name) {
        return GLOBAL_CONSUMER_PREFIX + name;
    }

    /** Returns the name under which a setting reaches only the producers. */
    public static String producerPrefix(String name) {
        return PRODUCER_PREFIX + name;
    }

    /** Returns the name under which a setting reaches only the admin client. */
    public static String adminClientPrefix(String name) {
        return ADMIN_CLIENT_PREFIX + name;
    }

    /** Returns the name under which a setting applies to new internal topics. */
    public static String topicPrefix(String name) {
        return TOPIC_PREFIX + name;
    }

    /** Returns the name under which a setting is a client tag. */
    public static String clientTagPrefix(String name) {
        return CLIENT_TAG_PREFIX + name;
    }

    /**
     * Returns the single rewrites that a value of {@code topology.optimization} turns on.
     *
     * @throws ConfigException if the value is not valid
     */
    public static Set<String> verifyTopologyOptimizationConfigs(String config) {
        return Optimizations.parse(config);
    }

    @Override
    protected Map<String, Object> postProcessParsedConfig(Map<String, Object> parsedValues) {
        return ConfigRules.derivedValues(originals().keySet(), parsedValues);
    }

    /** Returns the settings for the group member of the thread with the given number. */
    public Map<String, Object> getMainConsumerConfigs(String groupId, String clientId, int threadIdx) {
        return new ClientConfigs(this).mainConsumer(groupId, clientId, threadIdx);
    }

    /** Returns the settings for a consumer of changelogs, which belongs to no group. */
    public Map<String, Object> getRestoreConsumerConfigs(String clientId) {
        return new ClientConfigs(this).restoreConsumer(clientId);
    }

    /** Returns the settings for the consumer of global stores, whose id gets the suffix {@code -global-consumer}. */
    public Map<String, Object> getGlobalConsumerConfigs(String clientId) {
        return new ClientConfigs(this).globalConsumer(clientId);
    }

    /** Returns the settings for a producer. Under exactly-once the caller adds the {@code transactional.id}. */
    public Map<String, Object> getProducerConfigs(String clientId) {
        return new ClientConfigs(this).producer(clientId);
    }

    /** Returns the settings for the admin client. */
    public Map<String, Object> getAdminConfigs(String clientId) {
        return new ClientConfigs(this).admin(clientId);
    }

    /** Returns the {@code client.tag.} settings, without that prefix. */
    public Map<String, String> getClientTags() {
        return ClientTags.of(this);
    }

    /** Returns a new, configured instance of {@code default.client.supplier}. */
    public KafkaClientSupplier getKafkaClientSupplier() {
        return getConfiguredInstance(DEFAULT_CLIENT_SUPPLIER_CONFIG, KafkaClientSupplier.class);
    }

    /** Returns the isolation level of queries that name none. */
    public IsolationLevel defaultInteractiveQueryIsolationLevel() {
        return IsolationLevel.valueOf(
                getString(DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_CONFIG).toUpperCase(Locale.ROOT));
    }

    /**
     * Returns a new, configured instance of {@code default.key.serde}.
     *
     * @throws ConfigException if there is none
     * @throws StreamsException if it cannot be created or configured
     */
    public Serde<?> defaultKeySerde() {
        return defaultSerde(DEFAULT_KEY_SERDE_CLASS_CONFIG, true);
    }

    /**
     * Returns a new, configured instance of {@code default.value.serde}.
     *
     * @throws ConfigException if there is none
     * @throws StreamsException if it cannot be created or configured
     */
    public Serde<?> defaultValueSerde() {
        return defaultSerde(DEFAULT_VALUE_SERDE_CLASS_CONFIG, false);
    }

    /** Returns a new, configured instance of {@code default.timestamp.extractor}. */
    public TimestampExtractor defaultTimestampExtractor() {
        return getConfiguredInstance(DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG, TimestampExtractor.class);
    }

    /** Returns a new, configured handler for input that cannot be read, under either name of its setting. */
    public DeserializationExceptionHandler deserializationExceptionHandler() {
        return getConfiguredInstance(
                ConfigRules.nameInUse(this, DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG),
                DeserializationExceptionHandler.class);
    }

    /** @deprecated Reads only the older setting. Use {@link #deserializationExceptionHandler()}. */
    @Deprecated
    public DeserializationExceptionHandler defaultDeserializationExceptionHandler() {
        return getConfiguredInstance(
                DEFAULT_DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG, DeserializationExceptionHandler.class);
    }

    /** Returns a new, configured handler for output that cannot be sent, under either name of its setting. */
    public ProductionExceptionHandler productionExceptionHandler() {
        return getConfiguredInstance(
                ConfigRules.nameInUse(this, PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG),
                ProductionExceptionHandler.class);
    }

    /** @deprecated Reads only the older setting. Use {@link #productionExceptionHandler()}. */
    @Deprecated
    public ProductionExceptionHandler defaultProductionExceptionHandler() {
        return getConfiguredInstance(
                DEFAULT_PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG, ProductionExceptionHandler.class);
    }

    /** Returns a new, configured instance of {@code processing.exception.handler}. */
    public ProcessingExceptionHandler processingExceptionHandler() {
        return getConfiguredInstance(PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG, ProcessingExceptionHandler.class);
    }

    /** Returns whether {@code group.protocol} asks for the streams protocol. */
    protected boolean isStreamsProtocolEnabled() {
        return GroupProtocol.of(getString(GROUP_PROTOCOL_CONFIG)) == GroupProtocol.STREAMS;
    }

    /** Prints a reference of the settings as HTML. */
    public static void main(String[] args) {
        System.out.println(configDef().toHtml());
    }

    private static String describe(String name) {
        return Definitions.of(name).documentation;
    }

    private Serde<?> defaultSerde(String name, boolean isKey) {
        String part = isKey ? "key" : "value";
        Class<?> type = getClass(name);
        if (type == null) {
            throw new ConfigException(
                    "There is no %s serde. Pass one, or set a default under StreamsConfig.DEFAULT_%s_SERDE_CLASS_CONFIG."
                            .formatted(part, part.toUpperCase(Locale.ROOT)));
        }
        try {
            Serde<?> serde = getConfiguredInstance(name, Serde.class);
            serde.configure(originals(), isKey);
            return serde;
        } catch (RuntimeException e) {
            throw new StreamsException("Cannot set up the default %s serde %s".formatted(part, type), e);
        }
    }

    /** Names and readers of settings that are meant for tests and tools, and may change in any release. */
    public static class InternalConfig {
        public static final String INTERNAL_TASK_ASSIGNOR_CLASS = "internal.task.assignor.class";
        public static final String REFERENCE_CONTAINER_PARTITION_ASSIGNOR = "__reference.container.instance__";
        public static final String ASSIGNMENT_LISTENER = "__assignment.listener__";
        public static final String INTERNAL_CONSUMER_WRAPPER = "__internal.consumer.wrapper__";
        public static final String IQ_CONSISTENCY_OFFSET_VECTOR_ENABLED = "__iq.consistency.offset.vector.enabled__";
        public static final String PROCESSING_THREADS_ENABLED = "__processing.threads.enabled__";

        /** The least wall-clock time between two searches of an outer join for records that found no partner. */
        public static final String EMIT_INTERVAL_MS_KSTREAMS_OUTER_JOIN_SPURIOUS_RESULTS_FIX =
                "__emit.interval.ms.kstreams.outer.join.spurious.results.fix__";

        /** The least wall-clock time between two searches of an aggregation for closed windows to emit. */
        public static final String EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION =
                "__emit.interval.ms.kstreams.windowed.aggregation__";

        /** Takes the place of the application id in the names of internal topics. */
        public static final String TOPIC_PREFIX_ALTERNATIVE = "__internal.override.topic.prefix__";

        /** @deprecated Has no effect: stores are always restored on a thread of their own. */
        @Deprecated
        public static final String STATE_UPDATER_ENABLED = "__state.updater.enabled__";

        public InternalConfig() {}

        /** @deprecated Reads a setting that has no effect. */
        @Deprecated
        public static boolean getStateUpdaterEnabled(Map<String, Object> configs) {
            return getBoolean(configs, STATE_UPDATER_ENABLED, true);
        }

        /** @deprecated Use {@link #processingThreadsEnabled}. */
        @Deprecated
        public static boolean getProcessingThreadsEnabled(Map<String, Object> configs) {
            return processingThreadsEnabled(configs);
        }

        /** Reads {@link #PROCESSING_THREADS_ENABLED}, which is off by default. */
        public static boolean processingThreadsEnabled(Map<String, Object> configs) {
            return getBoolean(configs, PROCESSING_THREADS_ENABLED, false);
        }

        /** Reads a boolean or its text; anything else gives the default. */
        public static boolean getBoolean(Map<String, Object> configs, String key, boolean defaultValue) {
            Object value = configs.get(key);
            if (value instanceof String text) {
                return Boolean.parseBoolean(text);
            }
            return value instanceof Boolean flag ? flag : defaultValue;
        }

        /** Reads a number or its text; anything else gives the default. */
        public static long getLong(Map<String, Object> configs, String key, long defaultValue) {
            Object value = configs.get(key);
            if (value instanceof String text) {
                return Long.parseLong(text);
            }
            return value instanceof Number number ? number.longValue() : defaultValue;
        }

        /** Reads a string; anything else gives the default. */
        public static String getString(Map<String, Object> configs, String key, String defaultValue) {
            return configs.get(key) instanceof String text ? text : defaultValue;
        }
    }
}
