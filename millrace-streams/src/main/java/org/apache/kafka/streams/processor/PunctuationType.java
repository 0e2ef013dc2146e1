package org.apache.kafka.streams.processor;

/** The clock that drives a {@link Punctuator}. */
public enum PunctuationType {
    /** Advances only with the timestamps of processed records. */
    STREAM_TIME,
    /** Advances whether or not records arrive. */
    WALL_CLOCK_TIME
}
