package io.millrace.dsl;

/** Which rows a join emits besides those that match. */
enum JoinKind {
    INNER,
    LEFT,
    OUTER
}
