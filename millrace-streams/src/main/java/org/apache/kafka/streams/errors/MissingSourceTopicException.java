package org.apache.kafka.streams.errors;

/** A topic that the topology reads does not exist. */
public class MissingSourceTopicException extends StreamsException {
    private static final long serialVersionUID = 1L;

    public MissingSourceTopicException(String message) {
        super(message);
    }
}
