package org.apache.kafka.streams.errors;

import java.util.List;

/** Internal topics that the topology needs do not exist. */
public class MissingInternalTopicsException extends StreamsException {
    private static final long serialVersionUID = 1L;

    private final List<String> topics;

    public MissingInternalTopicsException(String message, List<String> topics) {
        super(message);
        this.topics = topics;
    }

    /** The names of the missing topics. */
    public List<String> topics() {
        return topics;
    }
}
