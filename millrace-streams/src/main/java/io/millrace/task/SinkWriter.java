package io.millrace.task;

import io.millrace.metrics.Traffic;
import io.millrace.node.Operator;
import io.millrace.plan.NodeSpec;
import io.millrace.support.SerdeArrays;
import io.millrace.time.EventClock;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.errors.ProductionExceptionHandler.SerializationExceptionOrigin;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.jspecify.annotations.Nullable;

/** The operator of a sink node: picks topic and partitions, serializes, and sends. */
final class SinkWriter<K, V> implements Operator<K, V> {
    private final NodeSpec.Sink<K, V> spec;
    private final Serializer<K> keys;
    private final Serializer<V> values;
    private final @Nullable StreamPartitioner<? super K, ? super V> partitioner;

    // A handler is shown a refused record long after the serializers have moved on, and the two may share one array.
    private final boolean copiesKeys;
    private final boolean copiesValues;

    private final TaskStores task;
    private final Outbox outbox;
    private final Failures failures;
    private Outbox.@Nullable SendFailureHandler onFailure;
    /** Null unless a task downstream needs to know the highest timestamp written. */
    private final @Nullable EventClock written;

    /** Null if an extractor picks the topic. */
    private final @Nullable Traffic traffic;
    /** Bounded by the topics that exist, as a record for any other fails. */
    private final Map<String, Traffic> trafficByTopic = new HashMap<>();

    SinkWriter(
            NodeSpec.Sink<K, V> spec, TaskStores task, Outbox outbox, Failures failures, @Nullable EventClock written) {
        this.written = written;
        this.spec = spec;
        this.keys = Failures.settle("key", "sink", spec.name(), () -> task.defaultSerdes.keySerializer(spec.keys()));
        this.values =
                Failures.settle("value", "sink", spec.name(), () -> task.defaultSerdes.valueSerializer(spec.values()));
        this.partitioner = task.defaultSerdes.partitioner(spec.partitioner());
        boolean hasHandler = failures.forSend(spec.name()) != null;
        this.copiesKeys = SerdeArrays.mayKeep(keys) && (hasHandler || SerdeArrays.mayKeep(values));
        this.copiesValues = SerdeArrays.mayKeep(values) && hasHandler;
        this.task = task;
        this.outbox = outbox;
        this.failures = failures;
        String topic = spec.topic();
        this.traffic = topic == null ? null : task.meters.produced(spec.name(), topic);
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        if (written != null) {
            written.observe(timestampMs);
        }
        TopicNameExtractor<? super K, ? super V> extractor = spec.topicExtractor();
        String topic = Objects.requireNonNull(
                extractor == null ? spec.topic() : extractor.extract(key, value, task.input.copy()),
                "The topic name extractor returned null.");
        Optional<Set<Integer>> partitions = partitioner == null
                ? Optional.empty()
                : partitioner.partitions(topic, key, value, headers, partitionCount(topic));
        if (partitions.isEmpty()) {
            write(topic, null, key, value, timestampMs, headers);
        } else if (partitions.get().isEmpty()) {
            task.drops.dropped(spec.name(), "its partitioner chose no partition");
        } else {
            for (int partition : partitions.get()) {
                write(topic, partition, key, value, timestampMs, headers);
            }
        }
    }

    private int partitionCount(String topic) {
        try {
            return outbox.partitionCount(topic);
        } catch (RuntimeException e) {
            throw new HandledFailure(e);
        }
    }

    // Failures from here on are the production handler's to judge, never the processing handler's.
    private void write(
            String topic,
            @Nullable Integer partition,
            @Nullable K key,
            @Nullable V value,
            long timestampMs,
            Headers headers) {
        try {
            byte[] keyBytes;
            byte[] valueBytes;
            SerializationExceptionOrigin origin = SerializationExceptionOrigin.KEY;
            try {
                keyBytes = SerdeArrays.copyIf(copiesKeys, keys.serialize(topic, headers, key));
                origin = SerializationExceptionOrigin.VALUE;
                valueBytes = SerdeArrays.copyIf(copiesValues, values.serialize(topic, headers, value));
            } catch (ClassCastException e) {
                throw origin == SerializationExceptionOrigin.KEY
                        ? mismatch(topic, "key", keys, key, e)
                        : mismatch(topic, "value", values, value, e);
            } catch (Exception e) {
                failures.inSerialization(
                        spec.name(),
                        new ProducerRecord<>(topic, partition, timestampMs, key, value, headers),
                        origin,
                        e);
                return;
            }
            ProducerRecord<byte[], byte[]> record =
                    new ProducerRecord<>(topic, partition, timestampMs, keyBytes, valueBytes, headers);
            trafficTo(topic).add(keyBytes, valueBytes, headers);
            onFailure = failures.forSink(spec.name(), onFailure);
            outbox.send(record, onFailure);
        } catch (RuntimeException e) {
            throw new HandledFailure(e);
        }
    }

    private Traffic trafficTo(String topic) {
        Traffic known = traffic == null ? trafficByTopic.get(topic) : traffic;
        if (known == null) {
            known = task.meters.produced(spec.name(), topic);
            trafficByTopic.put(topic, known);
        }
        return known;
    }

    private StreamsException mismatch(
            String topic, String part, Serializer<?> serializer, @Nullable Object data, Exception cause) {
        return new StreamsException(
                ("Sink %s cannot write a %s of type %s to topic %s with the serializer %s. "
                                + "Give it a matching serde, through Produced, Grouped, Joined or Repartitioned, or change default.%s.serde.")
                        .formatted(
                                spec.name(),
                                part,
                                Failures.typeOf(data),
                                topic,
                                serializer.getClass().getName(),
                                part),
                cause,
                task.id);
    }
}
