package io.millrace.conformance.scenario;

import io.millrace.conformance.scenario.Option.Backend;
import io.millrace.conformance.scenario.Option.SerdeKind;
import io.millrace.conformance.scenario.Option.StoreKind;
import java.util.stream.Stream;

/** Scenarios for which the peer is no practical oracle. Neither the generator nor the shrinker yields one. */
public final class Exclusions {
    /** Longer than any scenario lasts. */
    public static final int LONG_RETENTION_MS = 10_000;

    /** Longer than a scenario lasts before its closing records. */
    static final int LONG_GRACE_MS = 2_000;

    /** Just before the end of the first RocksDB segment of the peer's window and session stores. */
    static final long NEAR_SEGMENT_END_MS = 59_960;

    private Exclusions() {}

    public static boolean exclude(Scenario scenario) {
        return needsRocksDb(scenario)
                || isTooSlow(scenario)
                || scenario.nodes().stream().anyMatch(node -> switch (node.operator()) {
                    case STORE -> isUndefinedStore(scenario, node);
                    // A read of the peer's global store gets the headers of whichever record updated one last.
                    case GLOBAL_STORE -> readsHeaders(scenario);
                    // The peer also fails to build a global table whose Materialized has no name.
                    case GLOBAL_TABLE ->
                        readsHeaders(scenario) || node.get(Option.MATERIALIZED) == Option.Materialization.UNNAMED;
                    case AGGREGATE, COGROUP ->
                        losesFinalResults(node)
                                || expiresNeededWindows(node)
                                || sharesSlidingAggregates(node)
                                || failsHalfWay(node)
                                || marksFinalResults(scenario, node);
                    case TABLE_JOIN -> joinsHeldUpdates(scenario, node);
                    case SUPPRESS -> showsSuppressedOldValues(scenario, node);
                    case TRANSFORM_VALUES -> failsInALookup(scenario, node);

                    // A record on which the joiner fails stays in the peer's grace buffer.
                    case STREAM_TABLE_JOIN -> node.get(Option.BUFFERED) && node.get(Option.THROWS);
                    case STREAM_JOIN ->
                        isUndefinedOuterJoin(scenario, node)
                                || (holdsBackNullRows(scenario.settings(), node)
                                        && node.get(Option.GRACE_MS) < LONG_GRACE_MS);
                    // The peer lets a processing handler skip a record that its production handler chose to fail on.
                    case TO, TO_DYNAMIC ->
                        node.get(Option.VALUE_SERDE) == SerdeKind.FRAGILE
                                && scenario.settings().get(Option.HANDLERS) == Option.Handlers.LOG_AND_CONTINUE;
                    default -> false;
                });
    }

    private static boolean readsHeaders(Scenario scenario) {
        return scenario.settings().get(Option.VALUE_SERDE) == SerdeKind.READS_HEADERS
                || scenario.nodes().stream().anyMatch(node -> node.get(Option.VALUE_SERDE) == SerdeKind.READS_HEADERS);
    }

    /** A scan of the peer's cached sessions or final windows on RocksDB visits every minute since 1970, which takes many seconds. */
    private static boolean isTooSlow(Scenario scenario) {
        return scenario.settings().get(Option.START_MS) > Integer.MAX_VALUE
                && scenario.nodes().stream()
                        .filter(scenario::isOnRocksDb)
                        .anyMatch(node -> node.get(Option.WINDOW) == Option.WindowKind.SESSION
                                || node.get(Option.EMIT_FINAL)
                                || (node.get(Option.STORE_KIND) == StoreKind.SESSION && node.get(Option.FLIP_CACHING)));
    }

    /**
     * The peer often emits an unmatched record of a left or outer join some records after it is due, and Millrace at
     * once. They agree if all fall due together: after a long grace period, at the closing records of the input.
     */
    static boolean holdsBackNullRows(Options settings, Node node) {
        return node.operator() == Operator.STREAM_JOIN
                && node.get(Option.JOIN) != Option.JoinKind.INNER
                && !node.get(Option.DEPRECATED_WINDOWS)
                && !settings.get(Option.NULL_ROW_TIMING);
    }

    private static boolean isUndefinedOuterJoin(Scenario scenario, Node join) {
        // Of unmatched records that leave together, the peer gives a key serializer's headers to the third and later
        // ones.
        boolean writesHeaders = scenario.settings().get(Option.KEY_SERDE) == SerdeKind.WRITES_HEADERS
                || join.get(Option.KEY_SERDE) == SerdeKind.WRITES_HEADERS;
        // Once the joiner fails on an unmatched record, the peer fails on it again with every later input.
        return join.get(Option.JOIN) != Option.JoinKind.INNER && (writesHeaders || join.get(Option.THROWS));
    }

    private static boolean isUndefinedStore(Scenario scenario, Node store) {
        // The peer logs the evictions of an LRU map only if it is a plain store.
        if (store.get(Option.BACKEND) == Backend.LRU
                && store.get(Option.LAYOUT) != Option.Layout.PLAIN
                && !store.get(Option.UNLOGGED)) {
            return true;
        }
        if (!store.get(Option.FLIP_CACHING)) {
            return false;
        }
        // Which reads a cache hides from an LRU map, and so what is evicted, is not defined.
        if (store.get(Option.BACKEND) == Backend.LRU) {
            return true;
        }
        if (store.get(Option.STORE_KIND) == StoreKind.KEY_VALUE) {
            return false;
        }
        // Where a scan crosses from one segment into the next, the peer's cache repeats entries or throws.
        if (scenario.isOnRocksDb(store) && scenario.settings().get(Option.START_MS) == NEAR_SEGMENT_END_MS) {
            return true;
        }
        // The peer's cache goes on answering with entries that the store behind it has expired.
        return store.get(Option.EXTRA_RETENTION_MS) < LONG_RETENTION_MS;
    }

    /** The peer expires sessions and sliding windows while it still needs them, and does not retract a session that only its cache still had. */
    private static boolean expiresNeededWindows(Node aggregation) {
        return (aggregation.get(Option.WINDOW) == Option.WindowKind.SESSION
                        || aggregation.get(Option.WINDOW) == Option.WindowKind.SLIDING)
                && aggregation.get(Option.GRACE_MS) < 100
                && !isKeptLong(aggregation);
    }

    /**
     * After a suppression the peer retracts a value that it never emitted, and a join of the suppressed table with itself
     * does not find the row that is being emitted.
     */
    private static boolean showsSuppressedOldValues(Scenario scenario, Node table) {
        return scenario.nodes().stream()
                .filter(node -> node.inputs().contains(table.id()))
                .anyMatch(node -> switch (node.operator()) {
                    case SUPPRESS, REGROUP, FOREIGN_KEY_JOIN, TABLE_FILTER, TABLE_FILTER_NOT -> true;
                    case TABLE_JOIN, STREAM_TABLE_JOIN ->
                        node.inputs().stream().allMatch(id -> id >= table.id())
                                || showsSuppressedOldValues(scenario, node);
                    case TABLE_MAP_VALUES, TRANSFORM_VALUES -> showsSuppressedOldValues(scenario, node);
                    default -> false;
                });
    }

    /**
     * Where one record leaves an update in the caches of both tables, the peer takes each as already joined: it retracts
     * results that it never emitted, and an inner join misses the deletion of both rows.
     */
    private static boolean joinsHeldUpdates(Scenario scenario, Node join) {
        Node left = scenario.input(join, 0);
        Node right = scenario.input(join, 1);
        return scenario.settings().get(Option.CACHE)
                && left.id() != right.id()
                && sourcesOf(scenario, left)
                        .anyMatch(source -> sourcesOf(scenario, right).anyMatch(source::equals));
    }

    private static Stream<Integer> sourcesOf(Scenario scenario, Node node) {
        return node.inputs().isEmpty()
                ? Stream.of(node.id())
                : node.inputs().stream()
                        .flatMap(id -> sourcesOf(scenario, scenario.node(id)))
                        .distinct();
    }

    /** The peer starts a sliding window from a live aggregate, which the record may just have changed in place. */
    private static boolean sharesSlidingAggregates(Node aggregation) {
        return aggregation.get(Option.WINDOW) == Option.WindowKind.SLIDING && aggregation.get(Option.MUTATES);
    }

    /**
     * When user code fails on a record, the peer has already deleted the sessions that it would have merged, and has not
     * yet emitted the windows that its time closes.
     */
    private static boolean failsHalfWay(Node aggregation) {
        return aggregation.get(Option.THROWS)
                && (aggregation.get(Option.WINDOW) == Option.WindowKind.SESSION || aggregation.get(Option.EMIT_FINAL));
    }

    /** If a transformer fails while a join looks a row up, the peer tells the handler of no source record. */
    private static boolean failsInALookup(Scenario scenario, Node transform) {
        return transform.get(Option.THROWS)
                && scenario.settings().get(Option.HANDLERS) != Option.Handlers.DEFAULT
                && scenario.nodes().stream().anyMatch(node -> switch (node.operator()) {
                    case STREAM_TABLE_JOIN, TABLE_JOIN, FOREIGN_KEY_JOIN -> node.id() > transform.id();
                    default -> false;
                });
    }

    /** Final results carry the headers of the record that closed them: in the peer after its own write, in Millrace before. */
    private static boolean marksFinalResults(Scenario scenario, Node aggregation) {
        return aggregation.get(Option.EMIT_FINAL)
                && Stream.of(scenario.settings(), aggregation.options())
                        .anyMatch(options -> options.get(Option.KEY_SERDE) == SerdeKind.WRITES_HEADERS
                                || options.get(Option.VALUE_SERDE) == SerdeKind.WRITES_HEADERS);
    }

    /** When time jumps, the peer lets a window expire before it has emitted it, unless windows are kept for long. */
    private static boolean losesFinalResults(Node aggregation) {
        return aggregation.get(Option.EMIT_FINAL) && !isKeptLong(aggregation);
    }

    private static boolean isKeptLong(Node aggregation) {
        return aggregation.get(Option.MATERIALIZED) != Option.Materialization.ABSENT
                && aggregation.get(Option.EXTRA_RETENTION_MS) >= LONG_RETENTION_MS;
    }

    /**
     * The peer's stores in memory and on RocksDB disagree on which headers they keep, in the headers format and in
     * joins of streams. RocksDB is the default, so it is taken to be right.
     */
    static boolean needsRocksDb(Scenario scenario) {
        Options settings = scenario.settings();
        boolean joins = scenario.nodes().stream().anyMatch(node -> node.operator() == Operator.STREAM_JOIN);
        boolean inMemory = !settings.get(Option.ROCKSDB_BY_DEFAULT)
                || scenario.nodes().stream().anyMatch(node -> node.get(Option.BACKEND) == Backend.MEMORY);
        return inMemory && (settings.get(Option.HEADERS_FORMAT) || (readsHeaders(scenario) && joins));
    }
}
