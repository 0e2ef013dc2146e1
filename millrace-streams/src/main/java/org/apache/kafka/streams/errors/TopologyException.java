package org.apache.kafka.streams.errors;

/** A topology is defined in a way that cannot run. */
public class TopologyException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public TopologyException(String message) {
        super(describe(message));
    }

    public TopologyException(String message, Throwable cause) {
        super(describe(message), cause);
    }

    public TopologyException(Throwable cause) {
        super(cause);
    }

    private static String describe(String fault) {
        return "Invalid topology" + (fault == null ? "" : ": " + fault);
    }
}
