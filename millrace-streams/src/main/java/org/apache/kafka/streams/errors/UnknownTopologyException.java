package org.apache.kafka.streams.errors;

/** No topology has the given name. */
public class UnknownTopologyException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public UnknownTopologyException(String message, String topologyName) {
        super(describe(message, topologyName));
    }

    public UnknownTopologyException(String message, Throwable cause, String topologyName) {
        super(describe(message, topologyName), cause);
    }

    private static String describe(String message, String topologyName) {
        return message + ": there is no topology named " + topologyName;
    }
}
