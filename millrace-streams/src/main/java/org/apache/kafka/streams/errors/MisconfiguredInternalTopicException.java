package org.apache.kafka.streams.errors;

/** An internal topic exists, but not with the settings that the topology needs. */
public class MisconfiguredInternalTopicException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public MisconfiguredInternalTopicException(String message) {
        super(message);
    }
}
