package org.apache.kafka.streams;

import io.millrace.plan.Plan;

/** Lets a test run a topology on a task of its own. */
public final class Plans {
    private Plans() {}

    public static Plan of(Topology topology, StreamsConfig config) {
        return topology.graph.plan(config);
    }
}
