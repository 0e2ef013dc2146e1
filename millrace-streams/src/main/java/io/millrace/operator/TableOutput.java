package io.millrace.operator;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's updates go. Operators further down may still ask for a store or for old values while the topology is
 * being defined, so this is read only when a task starts.
 */
public final class TableOutput {
    private @Nullable String store;
    private boolean sendsOldValues;
    private boolean exactOldValues;
    private boolean feedsFinalResults;

    /** The store is null for a table that, so far, only passes its updates on. */
    public TableOutput(@Nullable String store) {
        this.store = store;
    }

    public boolean isStored() {
        return store != null;
    }

    public String store() {
        return Objects.requireNonNull(store, "The table has no store.");
    }

    public void storeIn(String name) {
        store = name;
    }

    public boolean sendsOldValues() {
        return sendsOldValues;
    }

    public void sendOldValues() {
        sendsOldValues = true;
    }

    /** Whether the content of old values counts further down, so that each must be exactly the new value before it. */
    public boolean needsExactOldValues() {
        return exactOldValues;
    }

    public void requireExactOldValues() {
        exactOldValues = true;
    }

    /** Whether an operator further down tells from these updates that windows have closed, so that no cache should delay them. */
    public boolean feedsFinalResults() {
        return feedsFinalResults;
    }

    public void feedFinalResults() {
        feedsFinalResults = true;
    }
}
