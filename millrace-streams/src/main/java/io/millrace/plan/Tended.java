package io.millrace.plan;

import java.util.List;
import org.apache.kafka.streams.state.StoreBuilder;

/** A store builder that stands for another, and for a node that looks after that store. */
public interface Tended {
    StoreBuilder<?> store();

    /** Adds the node, and returns its name. */
    String addNode(Graph graph, List<String> parents);
}
