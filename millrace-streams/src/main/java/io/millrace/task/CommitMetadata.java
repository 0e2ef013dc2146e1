package io.millrace.task;

import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What is committed beside an input offset, in the format of Kafka Streams, which keeps the entries that it does not know.
 *
 * @param partitionTimeMs the highest timestamp taken from the partition, or -1
 */
public record CommitMetadata(long partitionTimeMs, Map<String, Long> entries) {
    public static final CommitMetadata NONE = new CommitMetadata(EventClock.UNKNOWN, Map.of());

    /**
     * Holds the offset that it is committed with. Kafka Streams carries it along unchanged while the offset moves on,
     * which shows who committed last.
     */
    static final String OWN_OFFSET = "~o1";

    /** Holds the highest plausible timestamp taken from the partition, if a stray one has raised its time beyond that. */
    static final String PLAUSIBLE_TIME = "~t1";

    /** Holds how many tasks the sub-topology had, if it has state that no changelog's partition count speaks for. */
    public static final String TASK_COUNT = "~p1";

    /** Brokers accept 4,096 characters of metadata by default, which Base64 fills with this many bytes. */
    static final int MAX_BYTES = 3072;

    private static final byte TIME_ONLY = 1;
    private static final byte WITH_ENTRIES = 2;

    /** Text that something else committed, such as a tool that moved the offsets, counts as none. */
    public static CommitMetadata decode(@Nullable String text) {
        if (text == null) {
            return NONE;
        }
        try {
            ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(text));
            byte version = in.get();
            if (version != TIME_ONLY && version != WITH_ENTRIES) {
                return NONE;
            }
            long partitionTimeMs = in.getLong();
            Map<String, Long> entries = new TreeMap<>();
            for (int count = version == WITH_ENTRIES && in.hasRemaining() ? in.getInt() : 0; count > 0; count--) {
                int length = in.getInt();
                String name = StandardCharsets.UTF_8
                        .decode(in.slice(in.position(), length))
                        .toString();
                entries.put(name, in.position(in.position() + length).getLong());
            }
            return new CommitMetadata(partitionTimeMs, entries);
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException e) {
            return NONE;
        }
    }

    /** Whether Kafka Streams made this commit, rather than Millrace or a tool that moves offsets. */
    public static boolean isFromKafkaStreams(OffsetAndMetadata commit) {
        return decode(commit.metadata()).isFromKafkaStreamsAt(commit.offset());
    }

    private boolean isFromKafkaStreamsAt(long offset) {
        return !equals(NONE) && !isOursAt(offset);
    }

    /**
     * The same commit with some entries replaced. One that Kafka Streams made still counts as its own afterwards.
     *
     * @param dropped chooses by name the entries to leave out
     * @param choices the entries to add: the first choice that fits what brokers accept, or none
     */
    public static OffsetAndMetadata amend(
            OffsetAndMetadata commit, Predicate<String> dropped, List<Map<String, Long>> choices) {
        CommitMetadata metadata = decode(commit.metadata());
        Map<String, Long> kept = new TreeMap<>(metadata.entries);
        boolean shrunk = kept.keySet().removeIf(dropped);
        for (Map<String, Long> choice : choices) {
            Map<String, Long> entries = new TreeMap<>(kept);
            entries.putAll(choice);
            if (!metadata.isFromKafkaStreamsAt(commit.offset())) {
                entries.put(OWN_OFFSET, commit.offset());
            }
            if (sizeBytes(entries) <= MAX_BYTES) {
                return metadata.commitOf(commit.offset(), commit.leaderEpoch(), entries);
            }
        }
        return shrunk ? metadata.commitOf(commit.offset(), commit.leaderEpoch(), kept) : commit;
    }

    boolean isOursAt(long offset) {
        return entries.getOrDefault(OWN_OFFSET, -1L) == offset;
    }

    /** The partition's time without strays. Kafka Streams does not tell them apart, so the horizon judges its commits. */
    long plausibleTimeMs(long offset, Horizon horizon) {
        if (isOursAt(offset)) {
            return entries.getOrDefault(PLAUSIBLE_TIME, partitionTimeMs);
        }
        return horizon.isPlausible(partitionTimeMs) ? partitionTimeMs : EventClock.UNKNOWN;
    }

    static CommitMetadata of(long partitionTimeMs, long plausibleTimeMs, Map<String, Long> progress) {
        Map<String, Long> entries = new TreeMap<>(progress);
        entries.compute(PLAUSIBLE_TIME, (name, room) -> plausibleTimeMs == partitionTimeMs ? null : plausibleTimeMs);
        return new CommitMetadata(partitionTimeMs, entries);
    }

    /** A commit of ours with this metadata. */
    public OffsetAndMetadata at(long offset, Optional<Integer> leaderEpoch) {
        Map<String, Long> signed = new TreeMap<>(entries);
        signed.put(OWN_OFFSET, offset);
        return commitOf(offset, leaderEpoch, signed);
    }

    private OffsetAndMetadata commitOf(long offset, Optional<Integer> leaderEpoch, Map<String, Long> otherEntries) {
        return new OffsetAndMetadata(offset, leaderEpoch, new CommitMetadata(partitionTimeMs, otherEntries).encode());
    }

    public String encode() {
        ByteBuffer out =
                ByteBuffer.allocate(sizeBytes(entries)).put(WITH_ENTRIES).putLong(partitionTimeMs);
        if (!entries.isEmpty()) {
            out.putInt(entries.size());
            entries.forEach((name, value) -> {
                byte[] utf8 = name.getBytes(StandardCharsets.UTF_8);
                out.putInt(utf8.length).put(utf8).putLong(value);
            });
        }
        return Base64.getEncoder().encodeToString(out.array());
    }

    static int sizeBytes(Map<String, Long> entries) {
        int size = 1 + Long.BYTES + (entries.isEmpty() ? 0 : Integer.BYTES);
        for (String name : entries.keySet()) {
            size += entryBytes(name);
        }
        return size;
    }

    static int entryBytes(String name) {
        return Integer.BYTES + name.getBytes(StandardCharsets.UTF_8).length + Long.BYTES;
    }
}
