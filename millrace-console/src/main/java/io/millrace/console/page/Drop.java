package io.millrace.console.page;

/** The records that one node or store has dropped for one reason. */
record Drop(Kind kind, String node, String reason, Amount records) {
    enum Kind {
        LATE,
        /** An exception handler chose to go on. */
        FAILED,
        /** The operator has no use for such a record, as a grouping has none for a null key. */
        SKIPPED
    }

    static Drop of(Flow flow) {
        return new Drop(kindOf(flow.detail()), flow.node(), flow.detail(), flow.records());
    }

    private static Kind kindOf(String reason) {
        if (reason.matches(".*\\b(closed|retention|late)\\b.*")) {
            return Kind.LATE;
        }
        return reason.matches(".*\\b(cannot be|failed)\\b.*") ? Kind.FAILED : Kind.SKIPPED;
    }
}
