package io.millrace.conformance.scenario;

/** A typed choice of a node or a scenario. Its default is the simplest value, which is what shrinking goes back to. */
public final class Option<T> {
    public enum SerdeKind {
        INHERITED,
        PLAIN,
        LOSSY,
        TOPIC_TAGGED,
        WRITES_HEADERS,
        READS_HEADERS,
        FRAGILE
    }

    /** What serdes do with the arrays that they return and are given. */
    public enum ArrayUse {
        FRESH,
        /** Serializers all write into the same arrays, and deserializers overwrite what they have read. */
        REUSED,
        /** An object lives in the array that it was read from, changes it when it changes, and is written as it. */
        WRAPPED
    }

    public enum Extractor {
        RECORD,
        SHIFTED,
        PARTITION_TIME,
        SOMETIMES_NEGATIVE
    }

    public enum Subscription {
        TOPIC,
        TWO_TOPICS,
        PATTERN
    }

    /** How a {@code Grouped}, {@code Joined}, {@code Repartitioned} or the like is given. */
    public enum Argument {
        ABSENT,
        UNNAMED,
        NAMED
    }

    public enum Materialization {
        ABSENT,
        UNNAMED,
        NAMED,
        SUPPLIER
    }

    public enum Backend {
        DEFAULT,
        MEMORY,
        ROCKSDB,
        LRU
    }

    public enum StoreKind {
        KEY_VALUE,
        WINDOW,
        SESSION,
        VERSIONED
    }

    public enum Layout {
        TIMESTAMPED,
        PLAIN,
        HEADERS
    }

    public enum Fold {
        COUNT,
        REDUCE,
        AGGREGATE
    }

    public enum WindowKind {
        NONE,
        TUMBLING,
        HOPPING,
        SLIDING,
        SESSION,
        UNLIMITED
    }

    public enum JoinKind {
        INNER,
        LEFT,
        OUTER
    }

    public enum Punctuation {
        NONE,
        STREAM_TIME,
        WALL_CLOCK
    }

    public enum Buffer {
        UNBOUNDED,
        EMIT_AT_RECORDS,
        EMIT_AT_BYTES,
        FAIL_AT_RECORDS,
        FAIL_AT_BYTES
    }

    public enum Handlers {
        DEFAULT,
        LOG_AND_CONTINUE,
        OBSERVING
    }

    // Of a whole scenario.
    public static final Option<Boolean> PLAIN_TOPOLOGY = new Option<>("plainTopology", false);
    public static final Option<Boolean> BYTE_KEYS = new Option<>("byteKeys", false);
    public static final Option<Boolean> CACHE = new Option<>("cache", false);
    public static final Option<Boolean> ROCKSDB_BY_DEFAULT = new Option<>("rocksDbByDefault", false);
    public static final Option<Boolean> TOPOLOGY_CONFIG = new Option<>("topologyConfig", false);
    public static final Option<Boolean> HEADERS_FORMAT = new Option<>("headersFormat", false);
    public static final Option<String> OPTIMIZATION = new Option<>("optimization", "none");
    public static final Option<Handlers> HANDLERS = new Option<>("handlers", Handlers.DEFAULT);
    public static final Option<Boolean> DEAD_LETTERS = new Option<>("deadLetters", false);
    public static final Option<Boolean> NULL_ROW_TIMING = new Option<>("nullRowTiming", false);
    public static final Option<Long> START_MS = new Option<>("startMs", 0L);
    public static final Option<ArrayUse> KEY_ARRAYS = new Option<>("keyArrays", ArrayUse.FRESH);
    public static final Option<ArrayUse> VALUE_ARRAYS = new Option<>("valueArrays", ArrayUse.FRESH);
    /** The driver of Kafka Streams commits after each record whatever this says. */
    public static final Option<Integer> RECORDS_PER_COMMIT = new Option<>("recordsPerCommit", 1);

    /** Never generated. Adds branches that tell where known faults of the peer strike. */
    public static final Option<Boolean> WITNESSES = new Option<>("witnesses", false);

    /** Never generated. Where no cache hides it, the initial aggregate comes from the aggregator, and so is no old value. */
    public static final Option<Boolean> NULL_INITIALIZERS = new Option<>("nullInitializers", false);

    // Of any node. On a scenario, the serdes are the default ones.
    public static final Option<SerdeKind> KEY_SERDE = new Option<>("keySerde", SerdeKind.INHERITED);
    public static final Option<SerdeKind> VALUE_SERDE = new Option<>("valueSerde", SerdeKind.INHERITED);
    public static final Option<Boolean> NAMED = new Option<>("named", false);
    public static final Option<Argument> ARGUMENT = new Option<>("argument", Argument.ABSENT);
    /** Varies what the node's functions return. */
    public static final Option<Integer> SALT = new Option<>("salt", 0);
    /** Takes the overload whose function is also given the key. */
    public static final Option<Boolean> WITH_KEY = new Option<>("withKey", false);

    public static final Option<Boolean> RETURNS_NULLS = new Option<>("returnsNulls", false);
    public static final Option<Boolean> MUTATES = new Option<>("mutates", false);
    public static final Option<Boolean> THROWS = new Option<>("throws", false);

    public static final Option<Subscription> SUBSCRIPTION = new Option<>("subscription", Subscription.TOPIC);
    public static final Option<Extractor> EXTRACTOR = new Option<>("extractor", Extractor.RECORD);
    public static final Option<Integer> BRANCH = new Option<>("branch", 0);
    public static final Option<Boolean> DEFAULT_BRANCH = new Option<>("defaultBranch", false);
    public static final Option<Boolean> SHARED_TOPIC = new Option<>("sharedTopic", false);

    public static final Option<Materialization> MATERIALIZED = new Option<>("materialized", Materialization.ABSENT);
    public static final Option<StoreKind> STORE_KIND = new Option<>("storeKind", StoreKind.KEY_VALUE);
    public static final Option<Backend> BACKEND = new Option<>("backend", Backend.DEFAULT);
    public static final Option<Layout> LAYOUT = new Option<>("layout", Layout.TIMESTAMPED);
    /** Turns caching off for a DSL store, and on for a processor's. */
    public static final Option<Boolean> FLIP_CACHING = new Option<>("flipCaching", false);

    public static final Option<Boolean> UNLOGGED = new Option<>("unlogged", false);
    public static final Option<Boolean> DUPLICATES = new Option<>("duplicates", false);
    /** Added to the least retention that the store may have. */
    public static final Option<Integer> EXTRA_RETENTION_MS = new Option<>("extraRetentionMs", 0);

    public static final Option<Fold> FOLD = new Option<>("fold", Fold.COUNT);
    /** Groups by a new key in place of the record's own. */
    public static final Option<Boolean> REKEYS = new Option<>("rekeys", false);

    public static final Option<WindowKind> WINDOW = new Option<>("window", WindowKind.NONE);
    /** A window's size, a session's gap, a join's reach backwards, a time limit or a punctuation interval. */
    public static final Option<Integer> SIZE_MS = new Option<>("sizeMs", 10);

    public static final Option<Integer> ADVANCE_MS = new Option<>("advanceMs", 5);
    public static final Option<Integer> AFTER_MS = new Option<>("afterMs", 10);
    public static final Option<Integer> GRACE_MS = new Option<>("graceMs", 0);
    public static final Option<Boolean> EMIT_FINAL = new Option<>("emitFinal", false);

    public static final Option<JoinKind> JOIN = new Option<>("join", JoinKind.INNER);
    public static final Option<Boolean> DEPRECATED_WINDOWS = new Option<>("deprecatedWindows", false);
    public static final Option<Boolean> BUFFERED = new Option<>("buffered", false);

    public static final Option<Boolean> UNTIL_CLOSED = new Option<>("untilClosed", false);
    public static final Option<Buffer> BUFFER = new Option<>("buffer", Buffer.UNBOUNDED);
    public static final Option<Integer> CAPACITY = new Option<>("capacity", 3);

    public static final Option<Punctuation> PUNCTUATION = new Option<>("punctuation", Punctuation.NONE);
    public static final Option<Boolean> ANCHORED = new Option<>("anchored", false);
    public static final Option<Boolean> CANCELS = new Option<>("cancels", false);
    public static final Option<Boolean> COUNTS_IN_FIELD = new Option<>("countsInField", false);
    public static final Option<Boolean> NAMES_CHILDREN = new Option<>("namesChildren", false);
    public static final Option<Boolean> ALTERS_RECORD = new Option<>("altersRecord", false);
    /** The processor's supplier declares the store, in place of the builder. */
    public static final Option<Boolean> PROVIDED = new Option<>("provided", false);

    private final String name;
    final T defaultValue;

    private Option(String name, T defaultValue) {
        this.name = name;
        this.defaultValue = defaultValue;
    }

    /** Whether other nodes were chosen to fit this option's value, so that it must not be reset. */
    public boolean isStructural() {
        return this == WINDOW || this == PLAIN_TOPOLOGY;
    }

    @Override
    public String toString() {
        return name;
    }
}
