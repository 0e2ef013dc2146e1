package io.millrace.plan;

import java.util.List;
import java.util.Set;

/**
 * A node within a frozen {@link Subtopology}, with its topics under their full names.
 *
 * @param children positions in the sub-topology's list of nodes, in the order in which records reach them
 * @param readsAlone whether no node above or beside this one touches the headers of a record that has reached it
 * @param ownsHeaders whether, besides, this node is done with them once it forwards
 */
public record PlannedNode(
        NodeSpec spec, List<Integer> children, Set<String> stores, boolean readsAlone, boolean ownsHeaders) {}
