package io.millrace.plan;

import io.millrace.node.OperatorFactory;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.jspecify.annotations.Nullable;

/** What a node is. A null serializer, deserializer or extractor stands for the configured default. */
public sealed interface NodeSpec {
    String name();

    /** Reads either the named topics or those that match the pattern. */
    record Source<K, V>(
            String name,
            Set<String> topics,
            @Nullable Pattern pattern,
            @Nullable Deserializer<K> keys,
            @Nullable Deserializer<V> values,
            @Nullable TimestampExtractor timestamps,
            @Nullable AutoOffsetReset reset)
            implements NodeSpec {
        public boolean reads(String topic) {
            return topics.contains(topic)
                    || (pattern != null && pattern.matcher(topic).matches());
        }
    }

    /** Writes either to the named topic or to the one that the extractor picks. */
    record Sink<K, V>(
            String name,
            @Nullable String topic,
            @Nullable TopicNameExtractor<? super K, ? super V> topicExtractor,
            @Nullable Serializer<K> keys,
            @Nullable Serializer<V> values,
            @Nullable StreamPartitioner<? super K, ? super V> partitioner)
            implements NodeSpec {}

    record Step(String name, OperatorFactory<?, ?, ?, ?> factory) implements NodeSpec {}
}
