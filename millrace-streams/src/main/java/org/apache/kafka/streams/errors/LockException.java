package org.apache.kafka.streams.errors;

/** A state directory is locked by another thread or process. */
public class LockException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public LockException(String message) {
        super(message);
    }

    public LockException(String message, Throwable cause) {
        super(message, cause);
    }

    public LockException(Throwable cause) {
        super(cause);
    }
}
