package io.millrace.state.apache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.support.FileTrees;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * What Kafka Streams has noted inside a store's databases. Before 4.3 that is nothing.
 *
 * @param offsets by {@code topic-partition}, as it counts them
 * @param inputs the offsets of the last input records that were written to the store
 * @param writtenAtMs when it last wrote rows
 */
public record Marks(Status status, Map<String, Long> offsets, Map<TopicPartition, Long> inputs, long writtenAtMs) {
    public static final String FAMILY = "offsets";

    /** Only Kafka Streams writes this key, each time that it opens the database. */
    public static final String STATUS = "status";

    private static final String POSITION = "position";

    /** In the order of growing doubt. */
    public enum Status {
        UNMARKED,
        CLOSED,
        OPEN
    }

    public static final Marks NONE = new Marks(Status.UNMARKED, Map.of(), Map.of(), 0);

    /** The notes are the whole of {@link #FAMILY}, without the keys of Millrace. */
    public static Marks of(Map<String, byte[]> notes, Path database) {
        Map<String, Long> numbers = new HashMap<>();
        notes.forEach((key, value) -> {
            if (value.length == Long.BYTES) {
                numbers.put(key, ByteBuffer.wrap(value).getLong());
            }
        });
        Long status = numbers.remove(STATUS);
        byte[] position = notes.get(POSITION);
        return new Marks(
                status == null ? Status.UNMARKED : status == 0 ? Status.CLOSED : Status.OPEN,
                numbers,
                position == null ? Map.of() : inputsIn(position),
                FileTrees.list(database).stream()
                        .filter(file -> file.toString().endsWith(".sst"))
                        .mapToLong(file -> file.toFile().lastModified())
                        .max()
                        .orElse(0));
    }

    /** Whether a key of {@link #FAMILY} is text. Millrace's own begin with a control character. */
    public static boolean isTheirs(byte[] key) {
        return key.length > 0 && key[0] >= ' ';
    }

    private static Map<TopicPartition, Long> inputsIn(byte[] position) {
        ByteBuffer in = ByteBuffer.wrap(position);
        Map<TopicPartition, Long> inputs = new HashMap<>();
        try {
            for (int topics = in.get() == 0 ? in.getInt() : 0; topics > 0; topics--) {
                int length = in.getInt();
                String topic = new String(position, in.position(), length, UTF_8);
                in.position(in.position() + length);
                for (int partitions = in.getInt(); partitions > 0; partitions--) {
                    inputs.put(new TopicPartition(topic, in.getInt()), in.getLong());
                }
            }
            return inputs;
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            // They only tell queries how recent the rows are.
            return Map.of();
        }
    }

    /** The marks of two segments of a store, which has come only as far as both say. */
    Marks and(Marks other) {
        Map<String, Long> earlier = new HashMap<>(offsets);
        other.offsets.forEach((log, offset) -> earlier.merge(log, offset, Math::min));
        Map<TopicPartition, Long> later = new HashMap<>(inputs);
        other.inputs.forEach((input, offset) -> later.merge(input, offset, Math::max));
        return new Marks(
                status.compareTo(other.status) > 0 ? status : other.status,
                earlier,
                later,
                Math.max(writtenAtMs, other.writtenAtMs));
    }
}
