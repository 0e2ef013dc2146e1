package org.apache.kafka.streams.processor.internals;

/** Only a name, which the build steps of Quarkus and Spring Cloud Stream link against. */
public final class StreamsPartitionAssignor {
    private StreamsPartitionAssignor() {}
}
