package org.apache.kafka.streams;

import io.millrace.plan.Plan;

/** Lets tests plan a topology without starting an instance. */
public final class Plans {
    private Plans() {}

    public static Plan of(Topology topology, StreamsConfig config) {
        return topology.graph.plan(config);
    }
}
