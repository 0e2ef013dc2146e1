package org.apache.kafka.streams;

/** A graph of sources, processors and sinks. */
public class Topology {
    /** Where to start reading a partition that has no committed offset. */
    @Deprecated
    public enum AutoOffsetReset { EARLIEST, LATEST }
}
