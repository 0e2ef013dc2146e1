package org.apache.kafka.streams.processor.internals.assignment;

/** Only a name, which the build step of Quarkus links against. */
public final class HighAvailabilityTaskAssignor {
    private HighAvailabilityTaskAssignor() {}
}
