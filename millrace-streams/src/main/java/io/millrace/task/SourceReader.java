package io.millrace.task;

import io.millrace.plan.NodeSpec;
import io.millrace.support.SerdeArrays;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.FailOnInvalidTimestamp;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.jspecify.annotations.Nullable;

/** Reads the records of one source node: their key, value and time. */
final class SourceReader<K, V> {
    /** Whether user code may ask for a record's source bytes. If not, a cached update need not keep them alive. */
    final boolean showsBytes;

    final Deserializer<K> keys;

    private final String name;
    private final Deserializer<V> values;
    private final boolean copiesKeys;
    private final boolean copiesValues;
    private final TimestampExtractor timestamps;
    private final boolean takesRecordTime;
    private final Failures failures;
    private final DropLog drops;

    SourceReader(NodeSpec.Source<K, V> spec, TaskStores task, TimestampExtractor defaultTimestamps, Failures failures) {
        this.name = spec.name();
        this.keys = Failures.settle("key", "source", name, () -> task.defaultSerdes.keyDeserializer(spec.keys()));
        this.values =
                Failures.settle("value", "source", name, () -> task.defaultSerdes.valueDeserializer(spec.values()));
        // Kafka Streams gives a global store the records' own time, whatever extractor its source names.
        this.timestamps = task.id.equals(TaskEnvironment.GLOBAL_TASK)
                ? (record, partitionTimeMs) -> Math.max(0, record.timestamp())
                : Objects.requireNonNullElse(spec.timestamps(), defaultTimestamps);
        this.takesRecordTime = timestamps.getClass() == FailOnInvalidTimestamp.class;
        this.failures = failures;
        this.drops = task.drops;
        this.showsBytes = failures.readSourceBytes() || task.subtopology.picksTopics();
        boolean readAgain = showsBytes || failures.readBadRecords();
        this.copiesKeys = readAgain && SerdeArrays.mayKeep(keys);
        this.copiesValues = readAgain && SerdeArrays.mayKeep(values);
    }

    @Nullable
    K key(ConsumerRecord<byte[], byte[]> record) {
        return keys.deserialize(record.topic(), record.headers(), SerdeArrays.copyIf(copiesKeys, record.key()));
    }

    @Nullable
    V value(ConsumerRecord<byte[], byte[]> record) {
        return values.deserialize(record.topic(), record.headers(), SerdeArrays.copyIf(copiesValues, record.value()));
    }

    /** Returns only if the application chooses to skip the record. */
    void skipOrFail(ConsumerRecord<byte[], byte[]> record, Exception cause) {
        failures.inDeserialization(name, record, cause);
    }

    /** The record's event time; a negative one drops it. */
    long timestampMs(ConsumerRecord<byte[], byte[]> raw, @Nullable K key, @Nullable V value, long partitionTimeMs) {
        if (takesRecordTime && raw.timestamp() >= 0) {
            return raw.timestamp();
        }
        try {
            return timestamps.extract(
                    new ConsumerRecord<>(
                            raw.topic(),
                            raw.partition(),
                            raw.offset(),
                            raw.timestamp(),
                            raw.timestampType(),
                            raw.serializedKeySize(),
                            raw.serializedValueSize(),
                            key,
                            value,
                            raw.headers(),
                            raw.leaderEpoch()),
                    partitionTimeMs);
        } catch (StreamsException e) {
            throw e;
        } catch (Exception e) {
            throw new StreamsException(
                    "The timestamp extractor %s failed on topic %s, partition %d, offset %d. Have it return -1 to skip such records."
                            .formatted(timestamps.getClass().getName(), raw.topic(), raw.partition(), raw.offset()),
                    e);
        }
    }

    void dropUntimed() {
        drops.dropped(name, "its extracted timestamp is negative");
    }
}
