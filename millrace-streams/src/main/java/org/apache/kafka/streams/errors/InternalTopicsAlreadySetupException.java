package org.apache.kafka.streams.errors;

/** The internal topics were to be created, but exist already. */
public class InternalTopicsAlreadySetupException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public InternalTopicsAlreadySetupException(String message) {
        super(message);
    }
}
