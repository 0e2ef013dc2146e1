package io.millrace.state.memory;

/** Who reads a store. Only the owner, which is the task's thread, may write or bring rows into memory. */
enum Reader {
    OWNER,
    SHARED,
    SHARED_CONFIRMED;

    boolean confirmedOnly() {
        return this == SHARED_CONFIRMED;
    }
}
