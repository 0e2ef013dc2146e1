package org.apache.kafka.streams.errors;

/** Reading or writing a state store failed. */
public class ProcessorStateException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public ProcessorStateException(String message) {
        super(message);
    }

    public ProcessorStateException(String message, Throwable cause) {
        super(message, cause);
    }

    public ProcessorStateException(Throwable cause) {
        super(cause);
    }
}
