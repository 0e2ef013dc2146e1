package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import io.millrace.operator.StreamOperators;
import io.millrace.plan.Graph;
import io.millrace.plan.NodeSpec;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.FailOnInvalidTimestamp;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.jspecify.annotations.Nullable;

/**
 * A trip through an internal topic, as one step of three nodes: a filter for null keys, a sink and a source.
 *
 * @param automatic whether the DSL added it of its own accord, and so may merge it with others
 */
record Repartition<K, V>(
        String topic,
        String sink,
        String filter,
        String source,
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
        return new Repartition<>(
                topic,
                names.node(given, "-sink", Sinks.SINK),
                names.node(given, "-filter", DslStream.FILTER),
                names.node(given, "-source", Sources.SOURCE),
                keySerde,
                valueSerde,
                null,
                OptionalInt.empty(),
                true);
    }

    /** Takes the numbers of a repartition that turns out not to be needed. */
    static void skipNumbers(Names names) {
        automatic(names, "", null, null);
    }

    Repartition<K, V> requested(@Nullable StreamPartitioner<K, V> chosen, OptionalInt count) {
        return new Repartition<>(topic, sink, filter, source, keySerde, valueSerde, chosen, count, false);
    }

    DslNode addBelow(Dsl dsl, DslNode parent) {
        return dsl.add(source, List.of(parent), this).with(Trait.SOURCE);
    }

    @Override
    public void write(DslNode node, Graph graph) {
        boolean keepsNullKeys =
                node.findDownstream(below -> below.has(Trait.TAKES_NULL_KEYS)).isPresent();
        graph.addRepartitionTopic(topic, partitions);
        graph.addFixedKeyOperator(
                filter, StreamOperators.<K, V>filter((key, value) -> key != null || keepsNullKeys), node.parentNames());
        graph.addSink(
                new NodeSpec.Sink<K, V>(
                        sink, topic, null, Sinks.serializer(keySerde), Sinks.serializer(valueSerde), partitioner),
                List.of(filter));
        graph.addSource(internalSource(source, topic, deserializer(keySerde), deserializer(valueSerde)));
    }

    /** The source of an internal topic, whose records already carry their event time. */
    static <K, V> NodeSpec.Source<K, V> internalSource(
            String name, String topic, @Nullable Deserializer<K> keys, @Nullable Deserializer<V> values) {
        return new NodeSpec.Source<>(name, Set.of(topic), null, keys, values, new FailOnInvalidTimestamp(), null);
    }

    static <T> @Nullable Deserializer<T> deserializer(@Nullable Serde<T> serde) {
        return serde == null ? null : serde.deserializer();
    }
}
