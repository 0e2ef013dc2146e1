package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import io.millrace.operator.StreamOperators;
import io.millrace.plan.Graph;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TopicHop} of a stream, as one step of three nodes: a filter for null keys, a sink and a source.
 *
 * @param automatic whether the DSL added it of its own accord, and so may merge it with others
 */
record Repartition<K, V>(
        TopicHop hop,
        String filter,
        @Nullable Serde<K> keySerde,
        @Nullable Serde<V> valueSerde,
        @Nullable StreamPartitioner<K, V> partitioner,
        OptionalInt partitions,
        boolean automatic)
        implements DslNode.Writer {
    static final String SUFFIX = "-repartition";
    private static final Pattern GENERATED = Pattern.compile("KSTREAM.*-[0-9]{10}");

    /** Takes three numbers. The topic is named after the base, and so are the nodes unless the base is a generated name. */
    static <K, V> Repartition<K, V> automatic(
            Names names, String base, @Nullable Serde<K> keySerde, @Nullable Serde<V> valueSerde) {
        String topic = base.endsWith(SUFFIX) ? base : base + SUFFIX;
        String given = GENERATED.matcher(base).matches() ? null : topic;
        String sink = names.node(given, "-sink", Sinks.SINK);
        String filter = names.node(given, "-filter", DslStream.FILTER);
        String source = names.node(given, "-source", Sources.SOURCE);
        return new Repartition<>(
                new TopicHop(topic, sink, source), filter, keySerde, valueSerde, null, OptionalInt.empty(), true);
    }

    /** Takes the numbers of a repartition that turns out not to be needed. */
    static void skipNumbers(Names names) {
        automatic(names, "", null, null);
    }

    Repartition<K, V> requested(@Nullable StreamPartitioner<K, V> chosen, OptionalInt count) {
        return new Repartition<>(hop, filter, keySerde, valueSerde, chosen, count, false);
    }

    String topic() {
        return hop.topic();
    }

    DslNode addBelow(Dsl dsl, DslNode parent) {
        return dsl.add(hop.source(), List.of(parent), this).with(Trait.SOURCE);
    }

    @Override
    public void write(DslNode node, Graph graph) {
        boolean keepsNullKeys =
                node.findDownstream(below -> below.has(Trait.TAKES_NULL_KEYS)).isPresent();
        graph.addFixedKeyOperator(
                filter, StreamOperators.<K, V>filter((key, value) -> key != null || keepsNullKeys), node.parentNames());
        hop.write(graph, List.of(filter), keySerde, valueSerde, partitioner, partitions);
    }
}
