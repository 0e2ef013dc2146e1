package io.millrace.runtime.commit;

import io.millrace.checkpoint.CommitMetadata;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** Makes the group's offsets for a commit, with as much metadata as the cluster accepts. */
final class CommitOffsets {
    private static final List<CommitMetadata.Detail> DETAILS = List.of(CommitMetadata.Detail.values());

    private final CheckpointStore checkpoints;

    /** The most that the cluster is known to take. */
    private volatile CommitMetadata.Detail accepted = CommitMetadata.Detail.WITH_CHECKPOINT;

    CommitOffsets(CheckpointStore checkpoints) {
        this.checkpoints = checkpoints;
    }

    /** @param deleted topics that matched a pattern and are gone, so that the group would refuse their offsets */
    Map<TopicPartition, OffsetAndMetadata> of(Commit commit, Set<String> deleted) {
        CommitMetadata.Detail detail = detailOf(commit);
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (SealedTask seal : commit.news()) {
            boolean hasNoCheckpoint = detail == CommitMetadata.Detail.WITH_CHECKPOINT && !seal.keepsCheckpoint();
            offsets.putAll(CommitMetadata.offsetsOf(
                    seal.checkpoint(), hasNoCheckpoint ? CommitMetadata.Detail.USUAL : detail));
        }
        offsets.keySet().removeIf(input -> deleted.contains(input.topic()));
        return offsets;
    }

    /** The first unexplained failure may have had any cause, so only a second one costs detail. */
    private CommitMetadata.Detail detailOf(Commit commit) {
        return DETAILS.get(
                Math.min(DETAILS.size() - 1, DETAILS.indexOf(usualDetail()) + Math.max(0, commit.unexplained - 1)));
    }

    private CommitMetadata.Detail usualDetail() {
        return accepted == CommitMetadata.Detail.WITH_CHECKPOINT && checkpoints.usesTopic()
                ? CommitMetadata.Detail.USUAL
                : accepted;
    }

    /** Learns from a commit that has succeeded. */
    void committed(Commit commit) {
        CommitMetadata.Detail detail = detailOf(commit);
        if (detail != usualDetail()) {
            accepted = detail;
            LoggerFactory.getLogger(CommitOffsets.class)
                    .warn(
                            "The group took a commit only with less metadata. {} Raise the brokers' offset.metadata.max.bytes{}.",
                            checkpoints.usesTopic()
                                    ? "After going back to Kafka Streams, final results could repeat."
                                    : "Clocks now start afresh after a restart.",
                            checkpoints.usesTopic()
                                    ? ""
                                    : ", or create " + checkpoints.partition().topic());
        }
    }
}
