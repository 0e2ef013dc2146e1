package io.millrace.kafka;

import org.apache.kafka.streams.errors.StreamsException;

/** The cluster does not let this application use transactions. */
public final class TransactionsRefusedException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public TransactionsRefusedException(Throwable cause) {
        super(
                "Kafka refused a transaction. Check the producer's settings and its rights to the transactional id.",
                cause);
    }
}
