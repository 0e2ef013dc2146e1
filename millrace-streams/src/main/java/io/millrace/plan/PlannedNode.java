package io.millrace.plan;

import java.util.List;
import java.util.Set;

/**
 * A node within a frozen {@link Subtopology}, with its topics under their full names.
 *
 * @param children positions in the sub-topology's list of nodes, in the order in which records reach them
 * @param ownsHeaders whether nobody else looks at the headers of a record once it has reached this node
 */
public record PlannedNode(NodeSpec spec, List<Integer> children, Set<String> stores, boolean ownsHeaders) {}
