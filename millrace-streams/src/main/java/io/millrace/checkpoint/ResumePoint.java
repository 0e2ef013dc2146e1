package io.millrace.checkpoint;

import io.millrace.time.EventClock;
import io.millrace.time.TaskTimes;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a task goes on, given the group's offsets and its last checkpoint. They differ if offsets have expired, if an
 * operator has moved them, or if Kafka Streams has run since.
 *
 * @param expired the inputs that have lost their offset, and go on from the checkpoint
 * @param recorded whether both say just this, so that nothing need be committed until there is new work
 */
public record ResumePoint(TaskProgress progress, Set<TopicPartition> expired, boolean recorded) {
    /**
     * What the cluster holds now, by which a checkpoint is judged.
     *
     * @param topicIds as in {@link TaskCheckpoint}
     * @param changelogEnds high watermarks
     * @param live whether the task may be running elsewhere, so that a checkpoint can be newer than offsets that were read before it
     */
    public record Logs(long topicIds, Map<TopicPartition, Long> changelogEnds, boolean live) {
        public static final Logs UNKNOWN = new Logs(TaskCheckpoint.NO_TOPIC_IDS, Map.of(), false);
        public static final Logs LIVE = new Logs(TaskCheckpoint.NO_TOPIC_IDS, Map.of(), true);

        private boolean areThoseOf(TaskCheckpoint checkpoint) {
            return topicIds != TaskCheckpoint.NO_TOPIC_IDS && topicIds == checkpoint.topicIds();
        }

        private boolean wereRecreatedSince(TaskCheckpoint checkpoint) {
            return topicIds != TaskCheckpoint.NO_TOPIC_IDS
                    && checkpoint.topicIds() != TaskCheckpoint.NO_TOPIC_IDS
                    && topicIds != checkpoint.topicIds();
        }

        private boolean endAt(TaskCheckpoint checkpoint) {
            return !changelogEnds.isEmpty() && changelogEnds.equals(checkpoint.changelogEnds());
        }
    }

    /**
     * Settles it for one task.
     *
     * @param commits the group's, for those partitions that have one
     * @param checkpoints the last in the topic that covers each partition
     * @param presentMs a partition time of Kafka Streams beyond this is that of a record from the future
     */
    public static ResumePoint of(
            Collection<TopicPartition> inputs,
            Map<TopicPartition, OffsetAndMetadata> commits,
            Map<TopicPartition, TaskCheckpoint> checkpoints,
            Logs logs,
            long presentMs) {
        Map<TopicPartition, InputPosition> positions = new HashMap<>();
        Map<String, Long> emittedMs = new HashMap<>();
        Set<TaskCheckpoint> followed = new HashSet<>();
        Set<TopicPartition> expired = new HashSet<>();
        boolean recorded = true;
        boolean rewound = false;
        boolean moved = false;
        for (TopicPartition input : inputs) {
            OffsetAndMetadata commit = commits.get(input);
            boolean byTool = commit != null && !CommitMetadata.isFromEngine(commit);
            moved |= byTool;
            TaskCheckpoint checkpoint = checkpointOf(input, commit, checkpoints);
            if (checkpoint == null && byTool) {
                checkpoint = carriedByAny(inputs, commits);
            }
            InputPosition saved =
                    checkpoint == null ? null : checkpoint.progress().inputs().get(input);
            if (commit == null) {
                // Deleting a topic deletes its offsets too, and its successor must be read from the start.
                if (checkpoint != null && saved != null && logs.areThoseOf(checkpoint)) {
                    positions.put(input, saved);
                    followed.add(checkpoint);
                    expired.add(input);
                    recorded = false;
                }
                continue;
            }
            CommitMetadata metadata = CommitMetadata.decode(commit.metadata());
            // The checkpoint is written first, so it may have a rewind that the offsets lack.
            if (saved == null || saved.offset() < commit.offset() || !metadata.isSignedAt(commit.offset())) {
                metadata.emittedMs().forEach((store, timeMs) -> emittedMs.merge(store, timeMs, Math::max));
            }
            InputPosition committed = positionOf(commit, metadata, presentMs);
            positions.put(input, committed);
            recorded &= saved != null
                    && saved.offset() == commit.offset()
                    && Objects.equals(checkpoint, checkpoints.get(input))
                    && metadata.isSignedAt(commit.offset());
            if (checkpoint == null || saved == null) {
                continue;
            }
            // Without transactions a crash can fall between the checkpoint and the offsets, when all else is written.
            boolean interrupted = CommitMetadata.isFromEngine(commit) && logs.endAt(checkpoint);
            if (saved.offset() == commit.offset()
                    || (saved.offset() > commit.offset() && (interrupted || logs.live()))) {
                positions.put(input, saved);
                followed.add(checkpoint);
            } else if (saved.offset() > commit.offset()
                    && (metadata.isSignedAt(commit.offset()) || CommitMetadata.isTimeOnly(commit))) {
                // That commit has no say over the offsets, but its clocks are still the best that there are.
                followed.add(checkpoint);
            } else if (saved.offset() > commit.offset()) {
                rewound = true;
                followed.add(checkpoint);
            } else if (!logs.wereRecreatedSince(checkpoint)) {
                positions.put(
                        input,
                        new InputPosition(
                                committed.offset(),
                                committed.leaderEpoch(),
                                Math.max(committed.partitionTimeMs(), saved.partitionTimeMs()),
                                Math.max(committed.plausibleTimeMs(), saved.plausibleTimeMs())));
                followed.add(checkpoint);
            }
        }
        TaskTimes times = TaskTimes.NONE;
        for (TaskCheckpoint checkpoint : followed) {
            times = times.max(checkpoint.progress().times());
            checkpoint.progress().emittedMs().forEach((store, timeMs) -> emittedMs.merge(store, timeMs, Math::max));
        }
        // A tool erases the checkpoint that is kept with an offset, and then nothing tells which way it has moved that.
        boolean afresh = rewound || (moved && followed.isEmpty());
        return new ResumePoint(
                new TaskProgress(positions, afresh ? times.rewound(presentMs) : times, rewound ? Map.of() : emittedMs),
                expired,
                recorded);
    }

    /** Without the topic, the commit of each input carries the checkpoint of all. */
    private static @Nullable TaskCheckpoint carriedByAny(
            Collection<TopicPartition> inputs, Map<TopicPartition, OffsetAndMetadata> commits) {
        return inputs.stream()
                .map(input -> checkpointOf(input, commits.get(input), Map.of()))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** The latest checkpoint of one input: the one in its commit, or else the one in the topic. */
    public static @Nullable TaskCheckpoint checkpointOf(
            TopicPartition input, @Nullable OffsetAndMetadata commit, Map<TopicPartition, TaskCheckpoint> checkpoints) {
        return Optional.ofNullable(commit)
                .flatMap(present -> CommitMetadata.checkpointIn(input, present))
                .orElse(checkpoints.get(input));
    }

    private static InputPosition positionOf(OffsetAndMetadata commit, CommitMetadata metadata, long presentMs) {
        long timeMs = metadata.partitionTimeMs();
        return new InputPosition(
                commit.offset(), commit.leaderEpoch(), timeMs, timeMs <= presentMs ? timeMs : EventClock.UNKNOWN);
    }
}
