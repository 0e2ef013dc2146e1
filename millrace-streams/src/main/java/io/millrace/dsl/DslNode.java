package io.millrace.dsl;

import io.millrace.plan.Graph;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * A step that the DSL has recorded but not yet written to the graph. Until then it can gain a store, or be moved by an
 * optimization. It may stand for several nodes of the graph; its name is that of the last.
 */
final class DslNode {
    /** What optimizations and checks need to know about a step. */
    enum Trait {
        /** Reads a topic. */
        SOURCE,
        REKEYS,
        CHANGES_VALUES,
        MERGES,
        /** Sends on nothing but records as it got them. */
        PASSES_ON,
        /** Gives a table whose store is all that knows its rows, so that none of them comes back once it is deleted there. */
        OWNS_ROWS,
        /** Acts on the content of a table's old values, and not only on whether there was one. */
        READS_OLD_VALUES,

        /** A left or outer join, to which a record with a null key matters. Repartitions above it keep such records. */
        TAKES_NULL_KEYS
    }

    /** Adds the step's nodes to the graph. */
    @FunctionalInterface
    interface Writer {
        void write(DslNode node, Graph graph);
    }

    final String name;
    /** Its place in the order of calls. */
    int order;

    final Writer writer;
    final Set<DslNode> parents = new LinkedHashSet<>();
    final Set<DslNode> children = new LinkedHashSet<>();
    final Set<StoreBuilder<?>> broughtStores = new LinkedHashSet<>();
    final Set<String> usedStores = new LinkedHashSet<>();
    /** Set on a windowed aggregation. */
    Optional<WindowedResults> windowed = Optional.empty();

    /** Set on a user's processor that the optimizer does not see. */
    Optional<ProcessorInput> unseenProcessor = Optional.empty();

    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);

    DslNode(String name, int order, Writer writer) {
        this.name = name;
        this.order = order;
        this.writer = writer;
    }

    DslNode with(Trait... more) {
        Collections.addAll(traits, more);
        return this;
    }

    /** From now on, merged repartitions stay below this processor. */
    void revealProcessor() {
        unseenProcessor.ifPresent(input -> traits.addAll(input.traits()));
        unseenProcessor = Optional.empty();
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Has an operator's node add this store to the topology, and use it. */
    DslNode bringing(StoreBuilder<?> store) {
        broughtStores.add(store);
        return this;
    }

    /** Connects the node to stores that others add. */
    DslNode using(Collection<String> stores) {
        usedStores.addAll(stores);
        return this;
    }

    List<String> parentNames() {
        return parents.stream().map(parent -> parent.name).toList();
    }

    void link(DslNode child) {
        children.add(child);
        child.parents.add(this);
    }

    void unlink(DslNode child) {
        children.remove(child);
        child.parents.remove(this);
    }

    /** The first node that matches, searching depth first from this one up through its parents. */
    Optional<DslNode> findUpstream(Predicate<DslNode> test) {
        return find(test, node -> node.parents, new HashSet<>());
    }

    Optional<DslNode> findDownstream(Predicate<DslNode> test) {
        return find(test, node -> node.children, new HashSet<>());
    }

    private Optional<DslNode> find(Predicate<DslNode> test, Function<DslNode, Set<DslNode>> onward, Set<DslNode> seen) {
        if (!seen.add(this)) {
            return Optional.empty();
        }
        if (test.test(this)) {
            return Optional.of(this);
        }
        for (DslNode next : onward.apply(this)) {
            Optional<DslNode> found = next.find(test, onward, seen);
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    /** This node and those above it, without looking beyond a barrier. */
    Set<DslNode> upstreamUntil(Predicate<DslNode> barrier) {
        Set<DslNode> seen = new HashSet<>();
        find(node -> false, node -> barrier.test(node) ? Set.of() : node.parents, seen);
        return seen;
    }

    /** The names of the sources from which records reach this node without passing through a topic. */
    Set<String> sources() {
        Predicate<DslNode> isSource = node -> node.has(Trait.SOURCE);
        return upstreamUntil(isSource).stream()
                .filter(isSource)
                .map(node -> node.name)
                .collect(Collectors.toSet());
    }
}
