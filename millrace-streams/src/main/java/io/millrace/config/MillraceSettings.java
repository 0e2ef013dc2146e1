package io.millrace.config;

import io.millrace.support.Redaction;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.LambdaValidator;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** Millrace's own settings, and the Kafka Streams settings whose meaning depends on whether the user set them. */
public final class MillraceSettings {
    public static final String PREFIX = "millrace.";
    public static final String HEAP_BYTES = "millrace.state.heap.bytes";
    public static final String NATIVE_BYTES = "millrace.state.native.bytes";
    public static final String ACCEPT_LOSS = "millrace.accept.state.loss";

    public static final String WATERMARKS = "millrace.watermarks";
    public static final String SILENCE_MS = "millrace.watermarks.silence.ms";
    public static final String FUTURE_TOLERANCE_MS = "millrace.future.tolerance.ms";
    public static final String IDLE_ADVANCE_MS = "millrace.idle.advance.ms";
    public static final String LATE_RECORDS_TOPIC = "millrace.late.records.topic";

    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();

    private static final ConfigDef DEFINITIONS = ConsoleSettings.addTo(new ConfigDef())
            .define(
                    HEAP_BYTES,
                    ConfigDef.Type.LONG,
                    MAX_HEAP_BYTES / 4,
                    Range.atLeast(0),
                    Importance.MEDIUM,
                    "The heap that the memory tier may use, for the whole process. The default is a quarter of the"
                            + " maximum heap.")
            .define(
                    NATIVE_BYTES,
                    ConfigDef.Type.LONG,
                    Math.max(64L * 1024 * 1024, MAX_HEAP_BYTES / 8),
                    // RocksDB takes a budget of 0 to mean no limit.
                    Range.atLeast(1),
                    Importance.MEDIUM,
                    "The memory for RocksDB's block cache and memtables, for the whole process. The default is an"
                            + " eighth of the maximum heap, and at least 64 MiB.")
            .define(
                    WATERMARKS,
                    ConfigDef.Type.BOOLEAN,
                    true,
                    Importance.MEDIUM,
                    "Whether event time waits for the slowest partition, and for the results that operators hold.")
            .define(
                    SILENCE_MS,
                    ConfigDef.Type.LONG,
                    300_000L,
                    Range.atLeast(0),
                    Importance.LOW,
                    "For how long running results and stores wait for a partition that is silent.")
            .define(
                    FUTURE_TOLERANCE_MS,
                    ConfigDef.Type.LONG,
                    3_600_000L,
                    Range.atLeast(0),
                    Importance.LOW,
                    "How far a stream that is believed to be in the future may leap without being doubted again.")
            .define(
                    IDLE_ADVANCE_MS,
                    ConfigDef.Type.LONG,
                    null,
                    LambdaValidator.with(
                            (name, value) -> Range.atLeast(0).ensureValid(name, value == null ? 0 : value),
                            () -> "[0,...]"),
                    Importance.LOW,
                    "How long all input must have been consumed and quiet before event time follows the wall clock."
                            + " By default it never does.")
            .define(
                    LATE_RECORDS_TOPIC,
                    ConfigDef.Type.STRING,
                    null,
                    new ConfigDef.NonEmptyString(),
                    Importance.MEDIUM,
                    "An existing topic that receives the records which come too late for their window or store.")
            .define(
                    Redaction.SETTING,
                    ConfigDef.Type.BOOLEAN,
                    false,
                    Importance.LOW,
                    "Whether logs show the messages of serdes' exceptions, which may quote records.")
            .define(
                    ACCEPT_LOSS,
                    ConfigDef.Type.LIST,
                    "",
                    Importance.LOW,
                    "The stores and repartition topics whose content a changed topology may give up.");

    /** Most applications set none of these, and each task that starts reads them. */
    private static final AbstractConfig DEFAULTS = new AbstractConfig(DEFINITIONS, Map.of(), false);

    private final long heapBytes;
    private final long nativeBytes;
    private final Set<String> acceptedLosses;
    private final boolean watermarks;
    private final long silenceMs;
    private final long futureToleranceMs;
    private final long idleAdvanceMs;
    private final @Nullable String lateRecordsTopic;
    private final long cacheBytes;
    private final boolean commitIntervalIsSet;

    public MillraceSettings(StreamsConfig config) {
        AbstractConfig own = parse(config);
        heapBytes = own.getLong(HEAP_BYTES);
        nativeBytes = own.getLong(NATIVE_BYTES);
        acceptedLosses = Set.copyOf(own.getList(ACCEPT_LOSS));
        watermarks = own.getBoolean(WATERMARKS);
        silenceMs = own.getLong(SILENCE_MS);
        futureToleranceMs = own.getLong(FUTURE_TOLERANCE_MS);
        lateRecordsTopic = own.getString(LATE_RECORDS_TOPIC);
        idleAdvanceMs = Objects.requireNonNullElse(own.getLong(IDLE_ADVANCE_MS), Long.MAX_VALUE);
        cacheBytes = config.getLong(ConfigRules.nameInUse(config, StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG));
        commitIntervalIsSet = config.originals().containsKey(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG);
    }

    public static Set<String> names() {
        return DEFINITIONS.names();
    }

    /** Throws a {@link ConfigException} if a {@code millrace.*} setting is unknown or has a bad value. */
    public static void check(StreamsConfig config) {
        parse(config);
    }

    private static AbstractConfig parse(StreamsConfig config) {
        Map<String, Object> given = config.originalsWithPrefix(PREFIX, false);
        if (given.isEmpty()) {
            return DEFAULTS;
        }
        var unknown = new TreeSet<>(given.keySet());
        unknown.removeAll(DEFINITIONS.names());
        if (!unknown.isEmpty()) {
            throw new ConfigException("Millrace has no setting named %s. Correct or remove it. Its settings are %s."
                    .formatted(String.join(" or ", unknown), String.join(", ", new TreeSet<>(DEFINITIONS.names()))));
        }
        return new AbstractConfig(DEFINITIONS, ConsoleSettings.withPortAsText(given), false);
    }

    /** The budget of the memory tier, for the whole process. */
    public long heapBytes() {
        return heapBytes;
    }

    /** The budget of RocksDB's block cache and memtables together, for the whole process. */
    public long nativeBytes() {
        return nativeBytes;
    }

    /** The names of the stores and repartition topics whose content may be given up. */
    public Set<String> acceptedLosses() {
        return acceptedLosses;
    }

    public boolean watermarks() {
        return watermarks;
    }

    public long silenceMs() {
        return silenceMs;
    }

    public long futureToleranceMs() {
        return futureToleranceMs;
    }

    /** The largest value stands for never. */
    public long idleAdvanceMs() {
        return idleAdvanceMs;
    }

    /** Null if late records are only counted. */
    public @Nullable String lateRecordsTopic() {
        return lateRecordsTopic;
    }

    /** The value of {@code statestore.cache.max.bytes}, or of its older name if only that is set. */
    public long cacheBytes() {
        return cacheBytes;
    }

    /** Whether the user chose the commit interval, which is then obeyed and not adapted to the load. */
    public boolean commitIntervalIsSet() {
        return commitIntervalIsSet;
    }
}
