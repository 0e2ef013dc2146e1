package io.millrace.state;

/** How a store addresses its rows, which also decides the layout of its changelog keys. */
public enum StoreKind {
    KEY_VALUE,
    WINDOW,
    SESSION,
    VERSIONED
}
