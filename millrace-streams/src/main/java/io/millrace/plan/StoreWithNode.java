package io.millrace.plan;

import java.util.List;
import org.apache.kafka.streams.state.StoreBuilder;

/** A store builder that brings a node with its store, such as the one that expires its rows. */
public interface StoreWithNode {
    StoreBuilder<?> store();

    /** Adds the node, and returns its name. */
    String addNode(Graph graph, List<String> parents);
}
