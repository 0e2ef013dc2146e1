package org.apache.kafka.streams.processor;

/** Work that runs on a schedule, on the thread that processes the task. */
@FunctionalInterface
public interface Punctuator {
    /** Runs with the current stream time or wall-clock time, whichever was scheduled. */
    void punctuate(long timestamp);
}
