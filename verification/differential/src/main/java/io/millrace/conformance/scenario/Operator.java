package io.millrace.conformance.scenario;

/** What a node of a scenario does. Most are the DSL method of the same name. */
public enum Operator {
    STREAM,
    /** A second {@code stream} of the topics that its input reads. */
    STREAM_AGAIN,
    TABLE,
    GLOBAL_TABLE,
    STORE,
    GLOBAL_STORE,
    READ_ONLY_STORE,
    FILTER,
    FILTER_NOT,
    SELECT_KEY,
    MAP,
    MAP_VALUES,
    FLAT_MAP,
    FLAT_MAP_VALUES,
    PEEK,
    FOREACH,
    PRINT,
    SPLIT,
    /** One of the streams that a split returns. */
    BRANCH,
    MERGE,
    REPARTITION,
    /** Writes to a topic and reads it back. */
    THROUGH_TOPIC,
    TO,
    TO_DYNAMIC,
    PROCESS,
    PROCESS_VALUES,
    TO_TABLE,
    TO_STREAM,
    TO_REKEYED_STREAM,
    TABLE_FILTER,
    TABLE_FILTER_NOT,
    TABLE_MAP_VALUES,
    TRANSFORM_VALUES,
    SUPPRESS,
    AGGREGATE,
    COGROUP,
    REGROUP,
    STREAM_JOIN,
    STREAM_TABLE_JOIN,
    GLOBAL_JOIN,
    TABLE_JOIN,
    FOREIGN_KEY_JOIN;

    /** Whether the node has an input topic of its own. */
    public boolean isSource() {
        return switch (this) {
            case STREAM, TABLE, GLOBAL_TABLE, GLOBAL_STORE, READ_ONLY_STORE -> true;
            default -> false;
        };
    }
}
