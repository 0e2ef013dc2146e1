package io.millrace.operator;

import org.jspecify.annotations.Nullable;

/**
 * The value of a record that updates a table.
 *
 * @param newValue null deletes the row
 * @param oldValue null if there was no row, or if nothing downstream has asked for old values
 * @param isLatest false for an update that a versioned table filed behind a later one
 */
public record Change<V>(@Nullable V newValue, @Nullable V oldValue, boolean isLatest) {
    public Change(@Nullable V newValue, @Nullable V oldValue) {
        this(newValue, oldValue, true);
    }
}
