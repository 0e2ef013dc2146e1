package io.millrace.checkpoint;

import io.millrace.time.Held;
import io.millrace.time.NameHash;
import io.millrace.time.TaskTimes;
import java.io.ByteArrayOutputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * What a commit records of one task. {@code docs/internals/formats.md} describes its bytes.
 *
 * @param changelogEnds the offset after the last committed record of each changelog
 * @param partitionCounts for the input topics whose growth no changelog would show, over how many partitions the state
 *     from each is spread
 * @param topicIds a hash of the ids of the task's inputs and of all internal topics, or {@link #NO_TOPIC_IDS}. If it
 *     has changed, a topic was recreated, and the offsets here mean nothing in it.
 */
public record TaskCheckpoint(
        TaskProgress progress,
        Map<TopicPartition, Long> changelogEnds,
        Map<String, Integer> partitionCounts,
        long topicIds) {
    public static final long NO_TOPIC_IDS = 0;

    private static final byte VERSION = 1;

    /** Hashes ids in any order. Brokers before 2.8 give every topic the zero id. */
    public static long hashOf(Collection<Uuid> topicIds) {
        return topicIds.contains(Uuid.ZERO_UUID)
                ? NO_TOPIC_IDS
                : topicIds.stream()
                        .mapToLong(id -> id.getMostSignificantBits() ^ id.getLeastSignificantBits())
                        .sum();
    }

    public TaskCheckpoint withChangelogEnds(Map<TopicPartition, Long> ends) {
        return new TaskCheckpoint(progress, ends, partitionCounts, topicIds);
    }

    /** Names the task by its first input, since a redeploy may renumber the tasks. */
    public byte[] key() {
        return progress.inputs().keySet().stream()
                .map(TopicPartition::toString)
                .min(Comparator.naturalOrder())
                .orElseThrow()
                .getBytes(StandardCharsets.UTF_8);
    }

    public byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            out.writeLong(topicIds);
            write(out, progress.inputs(), (input, position) -> {
                writePartition(out, input);
                out.writeLong(position.offset());
                out.writeInt(position.leaderEpoch().orElse(-1));
                out.writeLong(position.partitionTimeMs());
                out.writeLong(position.plausibleTimeMs());
            });
            write(out, progress.times().clocks(), (name, clock) -> {
                name.write(out);
                out.writeLong(clock.nowMs());
                out.writeLong(clock.highestMs());
            });
            write(out, progress.times().storeTimesMs(), (name, timeMs) -> {
                name.write(out);
                out.writeLong(timeMs);
            });
            write(out, progress.times().sinks(), (name, sink) -> {
                name.write(out);
                out.writeLong(sink.writtenMs());
                out.writeLong(sink.held().fromMs());
                out.writeLong(sink.held().clockMs());
            });
            write(
                    out,
                    progress.times().retimed().stream().collect(Collectors.toMap(name -> name, name -> true)),
                    (name, unused) -> name.write(out));
            write(out, progress.times().doubtedMs(), (name, timeMs) -> {
                name.write(out);
                out.writeLong(timeMs);
            });
            out.writeLong(progress.times().rewinds().ownMs());
            out.writeLong(progress.times().rewinds().upstreamMs());
            write(out, progress.emittedMs(), (store, timeMs) -> {
                writeText(out, store);
                out.writeLong(timeMs);
            });
            write(out, changelogEnds, (changelog, end) -> {
                writePartition(out, changelog);
                out.writeLong(end);
            });
            write(out, partitionCounts, (topic, count) -> {
                writeText(out, topic);
                out.writeInt(count);
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Empty if the bytes are damaged or of another version. Appended fields are ignored. */
    public static Optional<TaskCheckpoint> decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            if (in.get() != VERSION) {
                return Optional.empty();
            }
            long topicIds = in.getLong();
            TaskProgress progress = new TaskProgress(
                    read(
                            in,
                            TaskCheckpoint::readPartition,
                            () -> new InputPosition(
                                    in.getLong(),
                                    Optional.of(in.getInt()).filter(epoch -> epoch >= 0),
                                    in.getLong(),
                                    in.getLong())),
                    new TaskTimes(
                            read(in, NameHash::read, () -> new TaskTimes.Clock(in.getLong(), in.getLong())),
                            read(in, NameHash::read, in::getLong),
                            read(
                                    in,
                                    NameHash::read,
                                    () -> new TaskTimes.Sink(in.getLong(), new Held(in.getLong(), in.getLong()))),
                            read(in, NameHash::read, () -> true).keySet(),
                            read(in, NameHash::read, in::getLong),
                            new TaskTimes.Rewinds(in.getLong(), in.getLong(), false)),
                    read(in, TaskCheckpoint::readText, in::getLong));
            return Optional.of(new TaskCheckpoint(
                    progress,
                    read(in, TaskCheckpoint::readPartition, in::getLong),
                    read(in, TaskCheckpoint::readText, in::getInt),
                    topicIds));
        } catch (BufferUnderflowException e) {
            return Optional.empty();
        }
    }

    private interface EntryWriter<K, V> {
        void write(K key, V value) throws IOException;
    }

    private static <K, V> void write(DataOutput out, Map<K, V> entries, EntryWriter<K, V> writer) throws IOException {
        out.writeInt(entries.size());
        for (Map.Entry<K, V> entry : entries.entrySet()) {
            writer.write(entry.getKey(), entry.getValue());
        }
    }

    private static <K, V> Map<K, V> read(ByteBuffer in, Function<ByteBuffer, K> key, Supplier<V> value) {
        Map<K, V> entries = new HashMap<>();
        for (int left = in.getInt(); left > 0; left--) {
            entries.put(key.apply(in), value.get());
        }
        return entries;
    }

    private static void writePartition(DataOutput out, TopicPartition partition) throws IOException {
        writeText(out, partition.topic());
        out.writeInt(partition.partition());
    }

    private static TopicPartition readPartition(ByteBuffer in) {
        return new TopicPartition(readText(in), in.getInt());
    }

    private static void writeText(DataOutput out, String text) throws IOException {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        out.writeShort(utf8.length);
        out.write(utf8);
    }

    private static String readText(ByteBuffer in) {
        byte[] utf8 = new byte[Short.toUnsignedInt(in.getShort())];
        in.get(utf8);
        return new String(utf8, StandardCharsets.UTF_8);
    }
}
