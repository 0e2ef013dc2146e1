package io.millrace.task;

import io.millrace.plan.NodeSpec;
import io.millrace.support.DefaultSerdes;
import io.millrace.support.SerdeArrays;
import io.millrace.support.SerdeFailures;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.apache.kafka.common.serialization.BytesDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Finds the records of a source topic that never reached the table which is restored from it. A record before the
 * committed offset that cannot be deserialized was skipped, so the handler is not asked again.
 */
public final class SkippedRecords {
    private static final Set<Class<?>> INFALLIBLE = Set.of(
            StringDeserializer.class,
            ByteArrayDeserializer.class,
            BytesDeserializer.class,
            ByteBufferDeserializer.class);

    private final Deserializer<?> keys;
    private final Deserializer<?> values;

    private SkippedRecords(Deserializer<?> keys, Deserializer<?> values) {
        this.keys = keys;
        this.values = values;
    }

    /** Empty if the source can read anything. */
    static Optional<SkippedRecords> of(NodeSpec.Source<?, ?> source, DefaultSerdes defaults) {
        Deserializer<?> keys =
                Failures.settle("key", "source", source.name(), () -> defaults.keyDeserializer(source.keys()));
        Deserializer<?> values =
                Failures.settle("value", "source", source.name(), () -> defaults.valueDeserializer(source.values()));
        return INFALLIBLE.contains(keys.getClass()) && INFALLIBLE.contains(values.getClass())
                ? Optional.empty()
                : Optional.of(new SkippedRecords(keys, values));
    }

    /** Calls the application's deserializers, so it is for the thread that runs those. */
    public List<ConsumerRecord<byte[], byte[]>> removeFrom(List<ConsumerRecord<byte[], byte[]>> records) {
        List<ConsumerRecord<byte[], byte[]>> kept =
                records.stream().filter(record -> !wasSkipped(record)).toList();
        if (kept.size() < records.size()) {
            ConsumerRecord<byte[], byte[]> first = records.get(0);
            LoggerFactory.getLogger(SkippedRecords.class)
                    .warn(
                            "The restore from {}-{} leaves out {} of {} records from offset {} on, because they cannot be"
                                    + " deserialized. They are taken to have been skipped when they were processed.",
                            first.topic(),
                            first.partition(),
                            records.size() - kept.size(),
                            records.size(),
                            first.offset());
        }
        return kept;
    }

    private boolean wasSkipped(ConsumerRecord<byte[], byte[]> record) {
        Headers headers = new RecordHeaders(record.headers().toArray());
        try {
            read(keys, record.topic(), headers, record.key());
            read(values, record.topic(), headers, record.value());
            return false;
        } catch (Exception e) {
            // To drop a good row would be a silent loss.
            return !SerdeFailures.isOutage(e);
        }
    }

    private static void read(Deserializer<?> deserializer, String topic, Headers headers, byte @Nullable [] bytes) {
        if (!INFALLIBLE.contains(deserializer.getClass())) {
            deserializer.deserialize(
                    topic, headers, bytes != null && SerdeArrays.mayKeep(deserializer) ? bytes.clone() : bytes);
        }
    }
}
