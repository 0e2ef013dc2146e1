package io.millrace.kafka;

import org.apache.kafka.streams.errors.StreamsException;

/** A failure that the runtime gets over by itself, unless it lasts. */
public final class RecoverableException extends StreamsException {
    private static final long serialVersionUID = 1L;

    /** What it means for the work since the last commit. */
    public enum Kind {
        /** The work stands, and can be committed in the group's next generation. */
        REBALANCING,
        /** The work stands, and the call can be repeated. */
        RETRY,
        /**
         * The work stands, but the client did not say what is wrong. It throws a plain {@code KafkaException} alike for
         * a broker's passing error, for commit metadata that is too large, and for a service without transactions.
         */
        UNEXPLAINED,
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
