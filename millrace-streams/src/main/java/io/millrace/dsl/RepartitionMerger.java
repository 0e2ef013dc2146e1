package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/** The optimization {@code merge.repartition.topics}: one topic directly below a re-keying step serves all below it. */
final class RepartitionMerger {
    private RepartitionMerger() {}

    static void merge(Dsl dsl, List<DslNode> nodes) {
        Map<DslNode, Set<DslNode>> repartitionsByCause = new LinkedHashMap<>();
        for (DslNode node : nodes) {
            if (node.has(Trait.REKEYS)) {
                repartitionsByCause.put(node, new LinkedHashSet<>());
            } else if (node.writer instanceof Repartition<?, ?> repartition && repartition.automatic()) {
                // Above a change of values the repartition's serdes would not fit.
                node.findUpstream(above -> above.has(Trait.REKEYS) || above.has(Trait.CHANGES_VALUES))
                        .ifPresent(cause -> {
                            Set<DslNode> siblings = repartitionsByCause.get(cause);
                            // One behind a sibling is there for a processor in between,
                            // which may have changed keys again.
                            if (siblings != null
                                    && node.upstreamUntil(siblings::contains).contains(cause)) {
                                siblings.add(node);
                            }
                        });
            }
        }
        moveBelowMerges(nodes, repartitionsByCause);
        repartitionsByCause.forEach((cause, repartitions) -> {
            if (!repartitions.isEmpty()) {
                replace(dsl, cause, repartitions);
            }
        });
    }

    // A topic above a merge would miss the other sides. That is accepted only if the cause needs a topic
    // above the merge anyway, and no other side is re-keyed.
    private static void moveBelowMerges(List<DslNode> nodes, Map<DslNode, Set<DslNode>> repartitionsByCause) {
        Map<DslNode, Set<DslNode>> byMerge = new LinkedHashMap<>();
        for (DslNode merge :
                nodes.stream().filter(node -> node.has(Trait.MERGES)).toList()) {
            repartitionsByCause.forEach((cause, repartitions) -> {
                List<DslNode> below = repartitions.stream()
                        .filter(repartition -> leadsTo(merge, repartition))
                        .toList();
                if (leadsTo(cause, merge) && (below.size() == repartitions.size() || isRekeyedBesides(cause, merge))) {
                    byMerge.values().forEach(earlier -> below.forEach(earlier::remove));
                    byMerge.computeIfAbsent(merge, first -> new LinkedHashSet<>())
                            .addAll(below);
                }
            });
        }
        byMerge.values().forEach(moved -> repartitionsByCause.values().forEach(rest -> rest.removeAll(moved)));
        repartitionsByCause.putAll(byMerge);
    }

    private static boolean isRekeyedBesides(DslNode cause, DslNode node) {
        return node.upstreamUntil(above -> above.equals(cause) || above.has(Trait.SOURCE)).stream()
                .anyMatch(above -> above.has(Trait.REKEYS) && !above.equals(cause));
    }

    private static void replace(Dsl dsl, DslNode cause, Set<DslNode> replaced) {
        List<Repartition<?, ?>> all = replaced.stream()
                .<Repartition<?, ?>>map(node -> (Repartition<?, ?>) node.writer)
                .toList();
        List<DslNode> moved = cause.children.stream()
                .filter(child -> replaced.stream().anyMatch(repartition -> leadsTo(child, repartition)))
                .toList();
        DslNode shared = Repartition.automatic(
                        dsl.names,
                        all.get(0).topic(),
                        first(all, Repartition::keySerde),
                        first(all, Repartition::valueSerde))
                .addBelow(dsl, cause);
        shared.order = cause.order;
        for (DslNode child : moved) {
            cause.unlink(child);
            shared.link(child);
        }
        replaced.forEach(repartition -> dsl.remove(repartition, List.copyOf(repartition.parents)));
    }

    private static @Nullable Serde<?> first(
            List<Repartition<?, ?>> all, Function<Repartition<?, ?>, @Nullable Serde<?>> serde) {
        return all.stream().map(serde).filter(Objects::nonNull).findFirst().orElse(null);
    }

    private static boolean leadsTo(DslNode from, DslNode to) {
        return to.findUpstream(from::equals).isPresent();
    }
}
