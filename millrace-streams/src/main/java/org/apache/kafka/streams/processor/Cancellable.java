package org.apache.kafka.streams.processor;

/** A handle on a scheduled {@link Punctuator}. */
@FunctionalInterface
public interface Cancellable {
    /** Stops all further calls. */
    void cancel();
}
