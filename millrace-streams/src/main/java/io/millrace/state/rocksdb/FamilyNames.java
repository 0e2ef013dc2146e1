package io.millrace.state.rocksdb;

/** The column families in which a database keeps its rows and its notes. */
public record FamilyNames(String rows, String notes) {
    public static final String DEFAULT = "default";

    /** For keys whose first byte tells rows from notes. */
    public static final FamilyNames SINGLE = new FamilyNames(DEFAULT, DEFAULT);

    boolean areApart() {
        return !rows.equals(notes);
    }
}
