package org.apache.kafka.streams;

import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.streams.processor.TopicNameExtractor;

/** The nodes of a topology and their connections. Its {@code toString} prints them all. */
public interface TopologyDescription {
    /** Nodes that are connected directly or through a store, and so run in the same tasks. */
    interface Subtopology {
        int id();

        Set<Node> nodes();
    }

    /** The source and the processor that maintain a global store. */
    interface GlobalStore {
        Source source();

        Processor processor();

        int id();
    }

    /** A source, a processor or a sink. */
    interface Node {
        String name();

        /** The direct parents. */
        Set<Node> predecessors();

        /** The direct children. */
        Set<Node> successors();
    }

    /** A node that reads topics. */
    interface Source extends Node {
        /** The topics, or null if a pattern selects them. */
        Set<String> topicSet();

        /** The pattern, or null if the topics are named. */
        Pattern topicPattern();
    }

    /** A node that processes records. */
    interface Processor extends Node {
        /** The names of the connected stores. */
        Set<String> stores();
    }

    /** A node that writes to topics. */
    interface Sink extends Node {
        /** The topic, or null if it is chosen for each record. */
        String topic();

        /** What chooses the topic, or null if it is fixed. */
        TopicNameExtractor<?, ?> topicNameExtractor();
    }

    Set<Subtopology> subtopologies();

    Set<GlobalStore> globalStores();
}
