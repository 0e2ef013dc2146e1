package io.millrace.plan;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Proves where a record's headers, which serdes and processors change in place, need no protective copy. */
final class HeaderUse {
    /** Nodes at and below which nothing looks at headers. */
    private final Set<Vertex> blind = new HashSet<>();

    private final Set<Vertex> owners = new HashSet<>();

    /** Takes parents before their children. */
    HeaderUse(List<Vertex> vertices) {
        for (int i = vertices.size() - 1; i >= 0; i--) {
            Vertex vertex = vertices.get(i);
            if (vertex.spec instanceof NodeSpec.Step step
                    && step.factory().isOneToOne()
                    && vertex.stores.isEmpty()
                    && blind.containsAll(vertex.children)) {
                blind.add(vertex);
            }
        }
        for (Vertex vertex : vertices) {
            if (readsAlone(vertex)
                    && (!(vertex.spec instanceof NodeSpec.Step step)
                            || step.factory().isOneToOne())) {
                owners.add(vertex);
            }
        }
    }

    /** See {@link PlannedNode#readsAlone}. */
    boolean readsAlone(Vertex vertex) {
        return blind.contains(vertex)
                || vertex.parents.stream()
                        .allMatch(parent -> owns(parent)
                                && parent.children.stream()
                                                .filter(child -> !blind.contains(child))
                                                .count()
                                        == 1);
    }

    /** See {@link PlannedNode#ownsHeaders}. */
    boolean owns(Vertex vertex) {
        return owners.contains(vertex);
    }
}
