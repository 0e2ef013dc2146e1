package io.millrace.kafka;

import org.apache.kafka.streams.errors.StreamsException;

/** A topic does not take a record, and would not if it were sent again. */
public final class WriteRefusedException extends StreamsException {
    private static final long serialVersionUID = 1L;

    private final String topic;

    WriteRefusedException(String topic, String message, Throwable cause) {
        super(message, cause);
        this.topic = topic;
    }

    public String topic() {
        return topic;
    }
}
