package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/** The optimization {@code merge.repartition.topics}: one topic directly below a re-keying step serves all below it. */
final class RepartitionMerger {
    private RepartitionMerger() {}

    static void merge(Dsl dsl, List<DslNode> nodes, Properties settings) {
        Map<DslNode, Set<DslNode>> repartitionsByCause = byCause(nodes);
        // Existing applications have their merged topics above processors. A topic moves below one only if its
        // serdes could not write that processor's input.
        List<DslNode> blocking = repartitionsByCause.entrySet().stream()
                .flatMap(group -> processorsThatCannotBeFed(group.getKey(), group.getValue(), settings))
                .toList();
        if (blocking.isEmpty()) {
            repartitionsByCause.forEach((cause, repartitions) -> replace(dsl, cause, repartitions));
        } else {
            blocking.forEach(DslNode::revealProcessor);
            merge(dsl, nodes, settings);
        }
    }

    private static Map<DslNode, Set<DslNode>> byCause(List<DslNode> nodes) {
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
        repartitionsByCause.values().removeIf(Set::isEmpty);
        return repartitionsByCause;
    }

    /** Those whose input the merged topic would have to hold, although its serdes are made for other types. */
    private static Stream<DslNode> processorsThatCannotBeFed(
            DslNode cause, Set<DslNode> replaced, Properties settings) {
        List<Repartition<?, ?>> all = repartitionsOf(replaced);
        return withRecordsOf(cause)
                .filter(node -> replaced.stream().anyMatch(repartition -> leadsTo(node, repartition)))
                .filter(node -> node.unseenProcessor
                        .filter(input -> input.isRefusedBy(
                                serializer(
                                        first(all, Repartition::keySerde),
                                        settings.get(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG)),
                                serializer(
                                        first(all, Repartition::valueSerde),
                                        settings.get(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG))))
                        .isPresent());
    }

    /** The steps that get this one's records unchanged. */
    private static Stream<DslNode> withRecordsOf(DslNode node) {
        return node.children.stream()
                .flatMap(child -> child.has(Trait.PASSES_ON) ? withRecordsOf(child) : Stream.of(child));
    }

    private static @Nullable Serializer<?> serializer(@Nullable Serde<?> given, @Nullable Object defaultSetting) {
        try {
            Serde<?> serde = given != null || defaultSetting == null
                    ? given
                    : (Serde<?>) Utils.newInstance(
                            (Class<?>) ConfigDef.parseType("serde", defaultSetting, ConfigDef.Type.CLASS));
            return Sinks.serializer(serde);
        } catch (RuntimeException e) {
            // It may need to be configured first. If it is broken, the task that uses it says so.
            return null;
        }
    }

    private static List<Repartition<?, ?>> repartitionsOf(Set<DslNode> nodes) {
        return nodes.stream()
                .<Repartition<?, ?>>map(node -> (Repartition<?, ?>) node.writer)
                .toList();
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
        List<Repartition<?, ?>> all = repartitionsOf(replaced);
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
