package org.apache.kafka.streams.errors;

/** A store cannot be queried now. The subclasses say why, and whether trying again can help. */
public class InvalidStateStoreException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public InvalidStateStoreException(String message) {
        super(message);
    }

    public InvalidStateStoreException(String message, Throwable cause) {
        super(message, cause);
    }

    public InvalidStateStoreException(Throwable cause) {
        super(cause);
    }
}
