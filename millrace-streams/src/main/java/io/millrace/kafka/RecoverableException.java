package io.millrace.kafka;

import org.apache.kafka.streams.errors.StreamsException;

/** A failure that the runtime gets over by itself, unless it lasts. */
public final class RecoverableException extends StreamsException {
    private static final long serialVersionUID = 1L;

    /** What it means for the work since the last commit. */
    public enum Kind {
        /** The work stands, and can be committed once the rebalance is over. */
        REBALANCING,
        /** The work stands, and the call can be repeated. */
        UNANSWERED,
        /** The work must be dropped, and done again from what Kafka has. */
        ABORTED
    }

    private final Kind kind;

    public RecoverableException(Kind kind, String message, Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
