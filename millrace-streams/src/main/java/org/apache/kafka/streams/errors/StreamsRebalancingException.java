package org.apache.kafka.streams.errors;

/** The store is unavailable during a rebalance. Try again afterwards. */
public class StreamsRebalancingException extends InvalidStateStoreException {
    private static final long serialVersionUID = 1L;

    public StreamsRebalancingException(String message) {
        super(message);
    }

    public StreamsRebalancingException(String message, Throwable cause) {
        super(message, cause);
    }
}
