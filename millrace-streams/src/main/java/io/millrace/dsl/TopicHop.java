package io.millrace.dsl;

import io.millrace.plan.Graph;
import io.millrace.plan.NodeSpec;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.FailOnInvalidTimestamp;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.jspecify.annotations.Nullable;

/** The way through an internal topic: its name, and those of the sink and the source. A null serde stands for the default. */
record TopicHop(String topic, String sink, String source) {
    /** Adds it as a step of its own, whose topic asks for no particular number of partitions. */
    <K, V> DslNode addBelow(
            Dsl dsl,
            List<DslNode> parents,
            @Nullable Serde<K> keys,
            Serde<V> values,
            @Nullable StreamPartitioner<K, V> partitioner) {
        DslNode.Writer writer =
                (node, graph) -> write(graph, node.parentNames(), keys, values, partitioner, OptionalInt.empty());
        return dsl.add(source, parents, writer).with(DslNode.Trait.SOURCE);
    }

    <K, V> void write(
            Graph graph,
            List<String> parents,
            @Nullable Serde<K> keys,
            @Nullable Serde<V> values,
            @Nullable StreamPartitioner<K, V> partitioner,
            OptionalInt partitions) {
        graph.addRepartitionTopic(topic, partitions);
        graph.addSink(
                new NodeSpec.Sink<K, V>(
                        sink, topic, null, Sinks.serializer(keys), Sinks.serializer(values), partitioner),
                parents);
        // The records already carry their event time, so the application's extractor must not see them.
        graph.addSource(new NodeSpec.Source<K, V>(
                source,
                Set.of(topic),
                null,
                Sources.deserializer(keys),
                Sources.deserializer(values),
                new FailOnInvalidTimestamp(),
                null));
    }
}
