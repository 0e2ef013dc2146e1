package io.millrace.plan;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A node of a graph that is still being built. */
final class Vertex {
    final NodeSpec spec;
    final List<Vertex> parents = new ArrayList<>();
    final List<Vertex> children = new ArrayList<>();
    final Set<String> stores = new LinkedHashSet<>();
    boolean global;

    Vertex(NodeSpec spec) {
        this.spec = spec;
    }

    String name() {
        return spec.name();
    }
}
