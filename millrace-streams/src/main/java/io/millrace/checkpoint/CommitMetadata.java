package io.millrace.checkpoint;

import io.millrace.time.EventClock;
import io.millrace.time.TaskTimes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What is committed beside an input offset, in the format of Kafka Streams, so that it can take over. It carries along
 * the entries that it does not know. The names of ours start with {@code ~}, which no store's name can.
 *
 * @param partitionTimeMs the highest timestamp taken from the partition, or -1
 */
public record CommitMetadata(long partitionTimeMs, Map<String, Long> entries) {
    public static final CommitMetadata NONE = new CommitMetadata(EventClock.UNKNOWN, Map.of());

    /** Holds the offset that it is committed with. Kafka Streams moves the offset and not the entry, which shows who committed last. */
    private static final String SIGNATURE = "~o2";

    /** Followed by a checkpoint in Base64, where the application has no topic for checkpoints. */
    private static final String CHECKPOINT = "~x";

    private static final byte TIME_ONLY = 1;
    private static final byte WITH_ENTRIES = 2;

    /** How much a commit says. Brokers accept 4,096 characters by default, and some services far fewer. */
    public enum Detail {
        WITH_CHECKPOINT,
        USUAL,
        PARTITION_TIME
    }

    /** The group's offsets for a checkpoint. */
    public static Map<TopicPartition, OffsetAndMetadata> offsetsOf(TaskCheckpoint checkpoint, Detail detail) {
        Map<String, Long> shared = new TreeMap<>();
        if (detail != Detail.PARTITION_TIME) {
            shared.putAll(checkpoint.progress().emittedMs());
        }
        if (detail == Detail.WITH_CHECKPOINT) {
            shared.put(
                    CHECKPOINT
                            + Base64.getEncoder()
                                    .encodeToString(checkpoint
                                            .withChangelogEnds(Map.of())
                                            .encode()),
                    0L);
        }
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        checkpoint.progress().inputs().forEach((input, position) -> {
            Map<String, Long> entries = new TreeMap<>(shared);
            if (detail != Detail.PARTITION_TIME) {
                entries.put(SIGNATURE, position.offset());
            }
            offsets.put(
                    input,
                    new OffsetAndMetadata(
                            position.offset(),
                            position.leaderEpoch(),
                            detail == Detail.PARTITION_TIME
                                    ? timeOnly(position.partitionTimeMs())
                                    : new CommitMetadata(position.partitionTimeMs(), entries).encode()));
        });
        return offsets;
    }

    /** Kafka Streams reads this older version but no longer writes it, so it serves as a signature that takes no room. */
    private static String timeOnly(long timeMs) {
        return Base64.getEncoder()
                .encodeToString(ByteBuffer.allocate(1 + Long.BYTES)
                        .put(TIME_ONLY)
                        .putLong(timeMs)
                        .array());
    }

    static boolean isTimeOnly(OffsetAndMetadata commit) {
        return timeOnly(decode(commit.metadata()).partitionTimeMs).equals(commit.metadata());
    }

    /** The checkpoint that a commit carries, if any. Every commit of ours replaces it, so none in the topic is newer. */
    public static Optional<TaskCheckpoint> checkpointIn(TopicPartition input, OffsetAndMetadata commit) {
        CommitMetadata metadata = decode(commit.metadata());
        return metadata.entries.keySet().stream()
                .filter(name -> name.startsWith(CHECKPOINT))
                .findFirst()
                .flatMap(name -> TaskCheckpoint.decode(Base64.getDecoder().decode(name.substring(CHECKPOINT.length()))))
                .or(() -> FirstReleaseMetadata.read(input, commit, metadata));
    }

    /**
     * How far a commit says that its task has come.
     *
     * @param needsCheckpoint whether to make nothing of a commit that carries none. Otherwise it gives its partition's time.
     */
    public static Optional<TaskProgress> progressIn(
            TopicPartition input, OffsetAndMetadata commit, boolean needsCheckpoint) {
        Optional<TaskProgress> carried = checkpointIn(input, commit).map(TaskCheckpoint::progress);
        if (carried.isPresent() || needsCheckpoint) {
            return carried;
        }
        long timeMs = decode(commit.metadata()).partitionTimeMs;
        return Optional.of(new TaskProgress(
                Map.of(input, new InputPosition(commit.offset(), commit.leaderEpoch(), timeMs, timeMs)),
                TaskTimes.NONE,
                Map.of()));
    }

    /** Whether Kafka Streams made this commit, rather than Millrace or a tool that moves offsets. */
    public static boolean isFromKafkaStreams(OffsetAndMetadata commit) {
        CommitMetadata metadata = decode(commit.metadata());
        return !metadata.equals(NONE) && !metadata.isSignedAt(commit.offset());
    }

    /** Whether the first release has run a group with these commits, and no later one. Kafka Streams may have run since. */
    public static boolean areFromFirstRelease(Collection<OffsetAndMetadata> commits) {
        List<String> names = commits.stream()
                .flatMap(commit -> decode(commit.metadata()).entries.keySet().stream())
                .toList();
        return names.contains(FirstReleaseMetadata.SIGNATURE) && !names.contains(SIGNATURE);
    }

    boolean isSignedAt(long offset) {
        return entries.getOrDefault(SIGNATURE, entries.getOrDefault(FirstReleaseMetadata.SIGNATURE, -1L)) == offset;
    }

    /** The entries that Kafka Streams has too. */
    Map<String, Long> emittedMs() {
        Map<String, Long> theirs = new HashMap<>(entries);
        theirs.keySet().removeIf(name -> name.startsWith("~"));
        return theirs;
    }

    /** Text that something else committed, such as a tool that moved the offsets, counts as none. */
    public static CommitMetadata decode(@Nullable String text) {
        return parse(text).orElse(NONE);
    }

    /** Whether Millrace or Kafka Streams made this commit. */
    public static boolean isFromEngine(OffsetAndMetadata commit) {
        return parse(commit.metadata()).isPresent();
    }

    private static Optional<CommitMetadata> parse(@Nullable String text) {
        if (text == null) {
            return Optional.empty();
        }
        try {
            ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(text));
            byte version = in.get();
            if (version != TIME_ONLY && version != WITH_ENTRIES) {
                return Optional.empty();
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
            return Optional.of(new CommitMetadata(partitionTimeMs, entries));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException e) {
            return Optional.empty();
        }
    }

    public String encode() {
        int bytes = 1 + Long.BYTES + (entries.isEmpty() ? 0 : Integer.BYTES);
        for (String name : entries.keySet()) {
            bytes += Integer.BYTES + name.getBytes(StandardCharsets.UTF_8).length + Long.BYTES;
        }
        ByteBuffer out = ByteBuffer.allocate(bytes).put(WITH_ENTRIES).putLong(partitionTimeMs);
        if (!entries.isEmpty()) {
            out.putInt(entries.size());
            entries.forEach((name, value) -> {
                byte[] utf8 = name.getBytes(StandardCharsets.UTF_8);
                out.putInt(utf8.length).put(utf8).putLong(value);
            });
        }
        return Base64.getEncoder().encodeToString(out.array());
    }
}
