package io.millrace.state;

import org.jspecify.annotations.Nullable;

/** Receives the updates that a caching store has held back, least recently written first. */
@FunctionalInterface
public interface EmitListener {
    /**
     * Called with the task's {@link InputCursor} on the input that last wrote the row. Deleting a row that was never
     * emitted is not reported.
     *
     * @param previous the row as it was last emitted, or null if there was none
     */
    void emit(Row current, @Nullable Row previous);

    /** If not, a store need not read the rows that it replaces, and {@code previous} means nothing. */
    default boolean usesPrevious() {
        return true;
    }
}
