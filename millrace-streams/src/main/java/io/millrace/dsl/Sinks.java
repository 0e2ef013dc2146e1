package io.millrace.dsl;

import io.millrace.operator.StreamOperators;
import io.millrace.plan.NodeSpec;
import io.millrace.support.DefaultSerdes;
import io.millrace.support.Defaultable;
import io.millrace.support.KeyPartitions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Printed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.WindowedSerializer;
import org.apache.kafka.streams.processor.FailOnInvalidTimestamp;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.jspecify.annotations.Nullable;

/** The ends of a stream: topics, and printed lines. */
final class Sinks {
    static final String SINK = "KSTREAM-SINK-";

    private Sinks() {}

    /** Writes to the topic, or to the one that the extractor picks. */
    static <K, V> void to(
            DslStream<K, V> stream,
            @Nullable String topic,
            @Nullable TopicNameExtractor<K, V> extractor,
            Produced<K, V> produced) {
        NodeSpec.Sink<K, V> sink = new ProducedOptions<>(produced).spec(stream, topic, extractor);
        stream.dsl.add(sink.name(), List.of(stream.node), (node, graph) -> graph.addSink(sink, node.parentNames()));
    }

    /** Writes to the topic and reads it back, by the timestamps that were written. */
    static <K, V> KStream<K, V> through(DslStream<K, V> stream, String topic, Produced<K, V> produced) {
        stream.to(topic, produced);
        return stream.dsl.sources.stream(List.of(topic), null, new ProducedOptions<>(produced).readBack(stream));
    }

    static <K, V> void print(DslStream<K, V> stream, Printed<K, V> printed) {
        new PrintedOptions<>(printed).addBelow(stream);
    }

    static <T> @Nullable Serializer<T> serializer(@Nullable Serde<T> serde) {
        return serde == null ? null : serde.serializer();
    }

    /** Keeps all windows of a key in one partition. */
    private record WithoutWindow<K, V, T>(WindowedSerializer<T> keys) implements StreamPartitioner<K, V> {
        @Override
        @SuppressWarnings("removal")
        public Optional<Set<Integer>> partitions(String topic, K key, V value, int partitionCount) {
            return partitions(topic, key, value, new RecordHeaders(), partitionCount);
        }

        @Override
        @SuppressWarnings("unchecked") // The serializer is that of these keys.
        public Optional<Set<Integer>> partitions(String topic, K key, V value, Headers headers, int partitionCount) {
            return key == null
                    ? Optional.empty()
                    : Optional.of(Set.of(KeyPartitions.of(
                            keys.serializeBaseKey(topic, headers, (Windowed<T>) key), partitionCount)));
        }
    }

    /** Becomes a {@link WithoutWindow}, unless the default serde gets the whole key: that leaves it to the producer. */
    private record WithoutWindowIfWrapped<K, V>(DefaultWindowedSerde<?, K> serde)
            implements StreamPartitioner<K, V>, Defaultable<Optional<StreamPartitioner<K, V>>> {
        @Override
        public Optional<StreamPartitioner<K, V>> withDefaults(DefaultSerdes defaults) {
            return serde.wrapping(defaults).map(keys -> new WithoutWindow<>((WindowedSerializer<?>) keys.serializer()));
        }

        @Override
        @SuppressWarnings("removal") // The interface still requires it.
        public Optional<Set<Integer>> partitions(String topic, K key, V value, int partitionCount) {
            throw new IllegalStateException("The sink has not filled in the default serdes.");
        }
    }

    private static final class ProducedOptions<K, V> extends Produced<K, V> {
        ProducedOptions(Produced<K, V> produced) {
            super(produced);
        }

        Consumed<K, V> readBack(DslStream<K, V> stream) {
            return Consumed.with(
                            keySerde == null ? stream.keySerde : keySerde,
                            valueSerde == null ? stream.valueSerde : valueSerde)
                    .withTimestampExtractor(new FailOnInvalidTimestamp());
        }

        NodeSpec.Sink<K, V> spec(
                DslStream<K, V> stream, @Nullable String topic, @Nullable TopicNameExtractor<K, V> extractor) {
            Serde<K> serde = keySerde == null ? stream.keySerde : keySerde;
            Serializer<K> keys = serializer(serde);
            StreamPartitioner<? super K, ? super V> chosen = partitioner;
            if (chosen == null && keys instanceof WindowedSerializer<?> windowed) {
                chosen = new WithoutWindow<>(windowed);
            } else if (chosen == null && serde instanceof DefaultWindowedSerde<?, K> windowed) {
                chosen = new WithoutWindowIfWrapped<K, V>(windowed);
            }
            return new NodeSpec.Sink<K, V>(
                    stream.dsl.names.node(processorName, SINK),
                    topic,
                    extractor,
                    keys,
                    serializer(valueSerde == null ? stream.valueSerde : valueSerde),
                    chosen);
        }
    }

    private static final class PrintedOptions<K, V> extends Printed<K, V> {
        PrintedOptions(Printed<K, V> printed) {
            super(printed);
        }

        void addBelow(DslStream<K, V> stream) {
            stream.dsl.operator(
                    stream.dsl.names.node(processorName, "KSTREAM-PRINTER-"),
                    List.of(stream.node),
                    StreamOperators.<K, V>print(outputStream, label == null ? stream.node.name : label, mapper));
        }
    }
}
