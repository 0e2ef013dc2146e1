package io.millrace.conformance.scenario;

/** What a node yields, which decides the operators that can follow it. */
public enum Shape {
    STREAM,
    WINDOWED_STREAM,
    TABLE,
    WINDOWED_TABLE,
    GLOBAL_TABLE,
    BRANCHES,
    STORE,
    NOTHING;

    public boolean isWindowed() {
        return this == WINDOWED_STREAM || this == WINDOWED_TABLE;
    }
}
