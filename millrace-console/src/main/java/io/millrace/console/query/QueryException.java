package io.millrace.console.query;

/** A routed query has no answer. The message says why, and holds no key or value. */
public final class QueryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Reason reason;
    final String problem;
    final String advice;

    /** Why a query failed. Only {@link #UNAVAILABLE} is worth a retry. */
    public enum Reason {
        /** The topology has no such store. */
        UNKNOWN_STORE,
        /** The key does not suit the store's serde. */
        BAD_KEY,
        /** A bound, limit, partition or cursor is wrong. */
        BAD_REQUEST,
        /** This store cannot answer this kind of query. */
        UNSUPPORTED,
        /** One value was asked for, and several partitions hold the key. */
        AMBIGUOUS,
        /** A partition could not be read in the time allowed. */
        UNAVAILABLE
    }

    QueryException(Reason reason, String message) {
        this(reason, message, "");
    }

    /** @param advice names what only a caller of the API can do */
    QueryException(Reason reason, String problem, String advice) {
        super((problem + " " + advice).strip());
        this.reason = reason;
        this.problem = problem;
        this.advice = advice;
    }

    public Reason reason() {
        return reason;
    }
}
