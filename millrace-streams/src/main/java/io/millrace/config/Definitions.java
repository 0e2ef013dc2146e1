package io.millrace.config;

import static io.millrace.config.Validators.ENDPOINT;
import static io.millrace.config.Validators.NAMES;
import static io.millrace.config.Validators.OPTIMIZATIONS;
import static io.millrace.config.Validators.SOME_NAMES;
import static io.millrace.config.Validators.inAnyCase;
import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.ListSize.atMostOfSize;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.CLASS;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;
import static org.apache.kafka.common.config.ConfigDef.ValidString.in;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.DefaultProductionExceptionHandler;
import org.apache.kafka.streams.errors.LogAndFailExceptionHandler;
import org.apache.kafka.streams.errors.LogAndFailProcessingExceptionHandler;
import org.apache.kafka.streams.processor.FailOnInvalidTimestamp;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import org.apache.kafka.streams.processor.internals.NoOpProcessorWrapper;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.jspecify.annotations.Nullable;

/** The type, default, valid values and description of each Kafka Streams setting. */
@SuppressWarnings("deprecation") // Deprecated settings still have to be defined.
public final class Definitions {
    private static final ConfigDef ALL = new ConfigDef();

    static {
        application(ALL);
        topologies(ALL);
        records(ALL);
        errors(ALL);
        state(ALL);
        internalTopics(ALL);
        assignment(ALL);
        metrics(ALL);
        clients(ALL);
    }

    private Definitions() {}

    /** A copy that the caller may extend. */
    public static ConfigDef all() {
        return new ConfigDef(ALL);
    }

    /** The definition of a setting that is known to exist. */
    public static ConfigDef.ConfigKey of(String name) {
        return Objects.requireNonNull(ALL.configKeys().get(name), name);
    }

    static boolean isDefined(String name) {
        return ALL.configKeys().containsKey(name);
    }

    private static void application(ConfigDef def) {
        def.define(
                "application.id",
                STRING,
                NO_DEFAULT_VALUE,
                HIGH,
                "Names the application: its consumer group, the prefix of its internal topics, and its state"
                        + " directory.");
        def.define(
                "application.server",
                STRING,
                "",
                ENDPOINT,
                LOW,
                "The host:port at which other instances can send queries to this one.");
        def.define(
                "processing.guarantee",
                STRING,
                StreamsConfig.AT_LEAST_ONCE,
                in(StreamsConfig.AT_LEAST_ONCE, StreamsConfig.EXACTLY_ONCE_V2, "exactly_once", "exactly_once_beta"),
                MEDIUM,
                "Unset, a failure can repeat outputs but leaves state exact. With at_least_once, state can count a "
                        + "record twice too. With exactly_once_v2 nothing repeats.");
        def.define("num.stream.threads", INT, 1, MEDIUM, "How many threads process records in this instance.");
        def.define(
                "commit.interval.ms",
                LONG,
                30_000L,
                atLeast(0),
                LOW,
                "The time between commits. Unless you set it, it adapts to the load.");
        def.define("poll.ms", LONG, 100L, LOW, "How long a thread with nothing to do waits for input.");
        def.define(
                "max.task.idle.ms",
                LONG,
                0L,
                MEDIUM,
                "How long a task waits for an input that is empty on the broker before it goes on with its"
                        + " other inputs. With -1 it does not even wait for records that the broker already has.");
        def.define(
                "buffered.records.per.partition",
                INT,
                1000,
                LOW,
                "How many fetched records may wait for one partition before it is paused. It is paused sooner once its"
                        + " thread's queues take a 16th of the thread's share of the heap.");
        def.define(
                "task.timeout.ms",
                LONG,
                300_000L,
                atLeast(0),
                MEDIUM,
                "How long a task may keep running into time-outs before it fails.");
        def.define(
                "upgrade.from",
                STRING,
                null,
                in(upgradeSources()),
                LOW,
                "The Kafka Streams release whose format to write to the repartition topics of table aggregations.");
    }

    private static void topologies(ConfigDef def) {
        def.define(
                "topology.optimization",
                STRING,
                StreamsConfig.NO_OPTIMIZATION,
                OPTIMIZATIONS,
                MEDIUM,
                "Which rewrites of a DSL topology to apply: all, none, or a comma-separated list.");
        def.define(
                "ensure.explicit.internal.resource.naming",
                BOOLEAN,
                false,
                HIGH,
                "Whether to refuse a topology in which a store or an internal topic has a generated name.");
        def.define(
                "processor.wrapper.class",
                CLASS,
                NoOpProcessorWrapper.class,
                LOW,
                "The ProcessorWrapper that gets to wrap each processor. It takes effect through a"
                        + " TopologyConfig.");
        def.define(
                "topology.description.push.enabled",
                BOOLEAN,
                true,
                MEDIUM,
                "Has no effect: only members of a streams-protocol group describe their topology to the broker.");
    }

    private static void records(ConfigDef def) {
        def.define("default.key.serde", CLASS, null, MEDIUM, "The Serde for keys wherever the topology names none.");
        def.define(
                "default.value.serde", CLASS, null, MEDIUM, "The Serde for values wherever the topology names none.");
        def.define(
                "default.list.key.serde.inner",
                CLASS,
                null,
                MEDIUM,
                "The Serde for the elements, when the default key serde is a ListSerde.");
        def.define(
                "default.list.key.serde.type",
                CLASS,
                null,
                MEDIUM,
                "The List class to create, when the default key serde is a ListSerde.");
        def.define(
                "default.list.value.serde.inner",
                CLASS,
                null,
                MEDIUM,
                "The Serde for the elements, when the default value serde is a ListSerde.");
        def.define(
                "default.list.value.serde.type",
                CLASS,
                null,
                MEDIUM,
                "The List class to create, when the default value serde is a ListSerde.");
        def.define(
                "windowed.inner.class.serde",
                STRING,
                null,
                LOW,
                "The Serde for the key inside a windowed key, for plain consumers and producers.");
        def.define(
                "window.size.ms",
                LONG,
                null,
                LOW,
                "The window length from which a plain consumer works out the end of a windowed key.");
        def.define(
                "default.timestamp.extractor",
                CLASS,
                FailOnInvalidTimestamp.class,
                MEDIUM,
                "The TimestampExtractor for sources that name none.");
    }

    private static void errors(ConfigDef def) {
        def.define(
                "deserialization.exception.handler",
                CLASS,
                LogAndFailExceptionHandler.class,
                MEDIUM,
                "The DeserializationExceptionHandler that decides about input that cannot be read.");
        def.define(
                "default.deserialization.exception.handler",
                CLASS,
                LogAndFailExceptionHandler.class,
                MEDIUM,
                "The older name of deserialization.exception.handler, which wins if both are set.");
        def.define(
                "processing.exception.handler",
                CLASS,
                LogAndFailProcessingExceptionHandler.class,
                MEDIUM,
                "The ProcessingExceptionHandler that decides about a record on which a processor throws.");
        def.define(
                "processing.exception.handler.global.enabled",
                BOOLEAN,
                false,
                HIGH,
                "Whether processing.exception.handler also covers the processors of global stores.");
        def.define(
                "production.exception.handler",
                CLASS,
                DefaultProductionExceptionHandler.class,
                MEDIUM,
                "The ProductionExceptionHandler that decides about output that cannot be serialized or sent.");
        def.define(
                "default.production.exception.handler",
                CLASS,
                DefaultProductionExceptionHandler.class,
                MEDIUM,
                "The older name of production.exception.handler, which wins if both are set.");
        def.define(
                "errors.dead.letter.queue.topic.name",
                STRING,
                null,
                MEDIUM,
                "The topic to which the built-in handlers send records that failed.");
    }

    private static void state(ConfigDef def) {
        def.define(
                "state.dir",
                STRING,
                Path.of(System.getProperty("java.io.tmpdir"), "kafka-streams").toString(),
                HIGH,
                "The directory for local state. Instances of one application on one machine each need their own.");
        def.define(
                "allow.os.group.write.access",
                BOOLEAN,
                false,
                LOW,
                "Whether the owner's operating system group may write to the state directory.");
        def.define(
                "state.cleanup.delay.ms",
                LONG,
                600_000L,
                LOW,
                "How long the local state of a task is kept after the task has moved away.");
        def.define(
                "state.cleanup.dir.max.age.ms",
                LONG,
                StreamsConfig.STATE_CLEANUP_DIR_MAX_AGE_MS_DISABLED,
                LOW,
                "Local state left untouched for longer than this is deleted at start; -1 keeps it.");
        def.define(
                "statestore.cache.max.bytes",
                LONG,
                10L * 1024 * 1024,
                atLeast(0),
                MEDIUM,
                "How many bytes of table updates an instance may hold back, to emit only the latest for each"
                        + " key. With 0 every update is emitted.");
        def.define(
                "cache.max.bytes.buffering",
                LONG,
                10L * 1024 * 1024,
                atLeast(0),
                MEDIUM,
                "The older name of statestore.cache.max.bytes, which wins if both are set.");
        def.define(
                "enable.transactional.statestores",
                BOOLEAN,
                false,
                LOW,
                "Has no effect: stores always keep uncommitted writes apart from committed ones.");
        def.define(
                "statestore.uncommitted.max.bytes",
                LONG,
                64L * 1024 * 1024,
                atLeast(-1),
                LOW,
                "If set, how many bytes of uncommitted writes bring on an early commit; -1 sets no limit.");
        def.define(
                "default.interactive.query.isolation.level",
                STRING,
                StreamsConfig.DEFAULT_INTERACTIVE_QUERY_ISOLATION_LEVEL_DEFAULT,
                inAnyCase("READ_UNCOMMITTED", "READ_COMMITTED"),
                LOW,
                "Whether queries that name no isolation level see uncommitted writes.");
        def.define(
                "dsl.store.suppliers.class",
                CLASS,
                BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers.class,
                LOW,
                "The DslStoreSuppliers that makes the stores of DSL operators that name none.");
        def.define(
                "default.dsl.store",
                STRING,
                StreamsConfig.ROCKS_DB,
                in(StreamsConfig.ROCKS_DB, StreamsConfig.IN_MEMORY),
                LOW,
                "The built-in kind of store for DSL operators, unless dsl.store.suppliers.class is set.");
        def.define(
                "dsl.store.format",
                STRING,
                StreamsConfig.DSL_STORE_FORMAT_DEFAULT,
                inAnyCase(StreamsConfig.DSL_STORE_FORMAT_DEFAULT, StreamsConfig.DSL_STORE_FORMAT_HEADERS),
                LOW,
                "Whether the stores of DSL operators also keep record headers.");
        def.define(
                "rocksdb.config.setter",
                CLASS,
                null,
                LOW,
                "The RocksDBConfigSetter that adjusts the options of RocksDB.");
    }

    private static void internalTopics(ConfigDef def) {
        def.define(
                "replication.factor",
                INT,
                -1,
                MEDIUM,
                "The replication factor of new internal topics; -1 takes the broker's default.");
        def.define(
                "repartition.purge.interval.ms",
                LONG,
                30_000L,
                atLeast(0),
                LOW,
                "The least time between deletions of processed records from repartition topics.");
        def.define(
                "windowstore.changelog.additional.retention.ms",
                LONG,
                86_400_000L,
                LOW,
                "How much longer than its store a window changelog keeps records, to allow for clock drift.");
    }

    private static void assignment(ConfigDef def) {
        def.define(
                "group.protocol",
                STRING,
                StreamsConfig.DEFAULT_GROUP_PROTOCOL,
                inAnyCase("CLASSIC", "STREAMS"),
                MEDIUM,
                "The group protocol. Both values are accepted, and Millrace uses the classic protocol for"
                        + " either.");
        def.define(
                "num.standby.replicas",
                INT,
                0,
                HIGH,
                "How many spare copies of each task's state other instances keep up to date.");
        def.define(
                "acceptable.recovery.lag",
                LONG,
                10_000L,
                atLeast(0),
                MEDIUM,
                "How many changelog offsets an instance may be behind on a task and still count as caught up.");
        def.define(
                "max.warmup.replicas",
                INT,
                2,
                atLeast(1),
                MEDIUM,
                "How many extra copies of state may be catching up at once, so that their tasks can move.");
        def.define(
                "probing.rebalance.interval.ms",
                LONG,
                600_000L,
                atLeast(60_000L),
                LOW,
                "Passed on to a TaskAssignor. The built-in assignment does not probe.");
        def.define(
                "task.assignor.class",
                STRING,
                null,
                MEDIUM,
                "The name of a TaskAssignor class to use in place of the built-in assignment.");
        def.define(
                "rack.aware.assignment.tags",
                LIST,
                List.of(),
                atMostOfSize(StreamsConfig.MAX_RACK_AWARE_ASSIGNMENT_TAG_LIST_SIZE),
                LOW,
                "The client tags in which the instances that hold copies of one task should differ.");
        def.define(
                "rack.aware.assignment.strategy",
                STRING,
                StreamsConfig.RACK_AWARE_ASSIGNMENT_STRATEGY_NONE,
                in(
                        StreamsConfig.RACK_AWARE_ASSIGNMENT_STRATEGY_NONE,
                        StreamsConfig.RACK_AWARE_ASSIGNMENT_STRATEGY_MIN_TRAFFIC,
                        StreamsConfig.RACK_AWARE_ASSIGNMENT_STRATEGY_BALANCE_SUBTOPOLOGY),
                LOW,
                "Whether and how tasks are placed in the racks that hold their partitions.");
        def.define(
                "rack.aware.assignment.traffic_cost",
                INT,
                null,
                LOW,
                "What rack-aware assignment charges for each partition that is read from another rack.");
        def.define(
                "rack.aware.assignment.non_overlap_cost",
                INT,
                null,
                LOW,
                "What rack-aware assignment charges for each task that it moves.");
    }

    private static void metrics(ConfigDef def) {
        def.define(
                "metric.reporters",
                LIST,
                "org.apache.kafka.common.metrics.JmxReporter",
                NAMES,
                LOW,
                "The MetricsReporter classes that are told about every metric.");
        def.define(
                "metrics.recording.level",
                STRING,
                "INFO",
                in("INFO", "DEBUG", "TRACE"),
                LOW,
                "The finest level of metrics to record.");
        def.define(
                "metrics.num.samples",
                INT,
                2,
                atLeast(1),
                LOW,
                "How many samples a rate or an average is computed from.");
        def.define("metrics.sample.window.ms", LONG, 30_000L, atLeast(0), LOW, "The time that one sample covers.");
        def.define(
                "built.in.metrics.version",
                STRING,
                StreamsConfig.METRICS_LATEST,
                in(StreamsConfig.METRICS_LATEST),
                LOW,
                "The generation of metric names to use.");
        def.define(
                "enable.metrics.push",
                BOOLEAN,
                true,
                LOW,
                "Whether metrics are sent to brokers that subscribe to them.");
        def.define(
                "log.summary.interval.ms",
                LONG,
                120_000L,
                LOW,
                "The time between log lines that sum up the work done.");
    }

    private static void clients(ConfigDef def) {
        def.define(
                "bootstrap.servers",
                LIST,
                NO_DEFAULT_VALUE,
                SOME_NAMES,
                HIGH,
                "The host:port pairs of the brokers through which to find the cluster.");
        def.define(
                "client.id",
                STRING,
                "",
                MEDIUM,
                "The prefix of the ids of this instance's threads and clients. If empty, it is made from the"
                        + " application id.");
        def.define(
                "default.client.supplier",
                CLASS,
                DefaultKafkaClientSupplier.class,
                LOW,
                "The KafkaClientSupplier that creates the consumers, producers and admin client. With any but the"
                        + " default, a poll is bounded in records and not in bytes.");
        def.define(
                "security.protocol",
                STRING,
                "PLAINTEXT",
                inAnyCase("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"),
                MEDIUM,
                "How connections to brokers are encrypted and authenticated.");
        def.define(
                "config.providers",
                LIST,
                List.of(),
                NAMES,
                LOW,
                "The names of the ConfigProviders that fill in variables in other settings.");
        def.define("connections.max.idle.ms", LONG, 540_000L, LOW, "How long an unused connection stays open.");
        def.define(
                "request.timeout.ms",
                INT,
                40_000,
                atLeast(0),
                LOW,
                "How long a client waits for the answer to a request.");
        def.define(
                "retry.backoff.ms", LONG, 100L, atLeast(0), LOW, "The pause before a failed request is tried again.");
        def.define(
                "reconnect.backoff.ms",
                LONG,
                50L,
                atLeast(0),
                LOW,
                "The first pause before connecting to a broker again.");
        def.define(
                "reconnect.backoff.max.ms",
                LONG,
                1000L,
                atLeast(0),
                LOW,
                "The longest pause before connecting to a broker again.");
        def.define(
                "receive.buffer.bytes",
                INT,
                32 * 1024,
                atLeast(-1),
                LOW,
                "The size of a socket's receive buffer; -1 leaves it to the operating system.");
        def.define(
                "send.buffer.bytes",
                INT,
                128 * 1024,
                atLeast(-1),
                LOW,
                "The size of a socket's send buffer; -1 leaves it to the operating system.");
        def.define(
                "metadata.max.age.ms",
                LONG,
                300_000L,
                atLeast(0),
                LOW,
                "How old a client's view of the cluster may get before it is refreshed. Unless you set it, the main consumer uses 5000.");
        def.define(
                "metadata.recovery.strategy",
                STRING,
                "rebootstrap",
                inAnyCase("REBOOTSTRAP", "NONE"),
                LOW,
                "Whether a client that reaches no known broker goes back to bootstrap.servers.");
        def.define(
                "metadata.recovery.rebootstrap.trigger.ms",
                LONG,
                300_000L,
                atLeast(0),
                LOW,
                "How long a client tries to get metadata before it goes back to bootstrap.servers.");
        def.define(
                "metadata.cluster.check.enable",
                BOOLEAN,
                true,
                LOW,
                "Whether a client checks that it has reached the cluster and broker that it expects.");
    }

    private static @Nullable String[] upgradeSources() {
        return new @Nullable String[] {
            null, "0.10.0", "0.10.1", "0.10.2", "0.11.0", "1.0", "1.1", "2.0", "2.1", "2.2", "2.3", "2.4", "2.5", "2.6",
            "2.7", "2.8", "3.0", "3.1", "3.2", "3.3", "3.4", "3.5", "3.6", "3.7", "3.8", "3.9", "4.0", "4.1", "4.2",
            "4.3"
        };
    }
}
