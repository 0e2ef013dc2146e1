package io.millrace.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.time.NameHash;
import io.millrace.time.TaskTimes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** The checkpoint is at offset 100, with a clock at 50 ms. Each test gives the group something else. */
class ResumePointTest {
    private static final TopicPartition INPUT = new TopicPartition("in", 0);
    private static final TopicPartition CHANGELOG = new TopicPartition("log", 0);
    private static final long TOPIC_IDS = 7;
    private static final ResumePoint.Logs SAME = new ResumePoint.Logs(TOPIC_IDS, Map.of(CHANGELOG, 30L), false);
    private static final ResumePoint.Logs RECREATED = new ResumePoint.Logs(8, Map.of(CHANGELOG, 0L), false);
    private static final TaskCheckpoint CHECKPOINT = checkpointAt(100);

    private static TaskCheckpoint checkpointAt(long offset) {
        return new TaskCheckpoint(
                new TaskProgress(
                        Map.of(INPUT, new InputPosition(offset, Optional.empty(), 60, 60)),
                        TaskTimes.of(Map.of(NameHash.of("windows"), new TaskTimes.Clock(50, 60)), Map.of()),
                        Map.of("windows", 40L)),
                Map.of(CHANGELOG, 30L),
                Map.of(),
                TOPIC_IDS);
    }

    private static Map<TopicPartition, OffsetAndMetadata> ours(long offset) {
        return CommitMetadata.offsetsOf(checkpointAt(offset), CommitMetadata.Detail.USUAL);
    }

    private static Map<TopicPartition, OffsetAndMetadata> byTool(long offset) {
        return Map.of(INPUT, new OffsetAndMetadata(offset));
    }

    private static ResumePoint resume(Map<TopicPartition, OffsetAndMetadata> commits, ResumePoint.Logs logs) {
        return ResumePoint.of(List.of(INPUT), commits, Map.of(INPUT, CHECKPOINT), logs, Long.MAX_VALUE);
    }

    @Test
    void theSameOffsetsGoOnWhateverTheirMetadata() {
        assertThat(resume(ours(100), SAME)).isEqualTo(new ResumePoint(CHECKPOINT.progress(), Set.of(), true));
        assertThat(resume(byTool(100), SAME)).isEqualTo(new ResumePoint(CHECKPOINT.progress(), Set.of(), false));
    }

    @Test
    void expiredOffsetsGoOnFromTheCheckpoint() {
        assertThat(resume(Map.of(), SAME)).isEqualTo(new ResumePoint(CHECKPOINT.progress(), Set.of(INPUT), false));
    }

    @Test
    void butNotInTopicsThatMayHaveBeenRecreated() {
        assertThat(resume(Map.of(), RECREATED).progress()).isEqualTo(TaskProgress.NONE);
        assertThat(resume(Map.of(), ResumePoint.Logs.UNKNOWN).progress()).isEqualTo(TaskProgress.NONE);
    }

    @Test
    void lowerOffsetsTakeTheClocksBack() {
        TaskProgress rewound = resume(byTool(10), SAME).progress();
        assertThat(rewound.inputs()).isEqualTo(Map.of(INPUT, InputPosition.at(10)));
        assertThat(rewound.times().rewinds()).isEqualTo(new TaskTimes.Rewinds(Long.MAX_VALUE, 0, true));
        assertThat(rewound.emittedMs()).isEmpty();
    }

    @Test
    void higherOffsetsCountAndTimeDoesNotGoBack() {
        TaskProgress skipped = resume(byTool(200), SAME).progress();
        assertThat(skipped).isEqualTo(checkpointAt(200).progress());
        assertThat(resume(byTool(200), RECREATED).progress().times().clocks()).isEmpty();
    }

    @Test
    void whatKafkaStreamsHasEmittedSinceIsNotEmittedAgain() {
        var theirs = Map.of(INPUT, new OffsetAndMetadata(200, new CommitMetadata(90, Map.of("windows", 80L)).encode()));
        TaskProgress progress = resume(theirs, SAME).progress();
        assertThat(progress.emittedMs()).containsExactly(Map.entry("windows", 80L));
        assertThat(progress.streamTimeMs()).isEqualTo(90);
    }

    @Test
    void aCommitThatBrokeOffBeforeItsOffsetsCountsUnlessAChangelogWentOn() {
        assertThat(resume(ours(90), SAME).progress()).isEqualTo(CHECKPOINT.progress());
        assertThat(resume(ours(90), new ResumePoint.Logs(TOPIC_IDS, Map.of(CHANGELOG, 31L), false))
                        .progress()
                        .offsets())
                .containsEntry(INPUT, 90L);
    }

    @Test
    void theCloseTimesOfSuchACommitCountThoughARewindHasLoweredThem() {
        TaskProgress before = CHECKPOINT.progress();
        TaskCheckpoint rewound = new TaskCheckpoint(
                new TaskProgress(before.inputs(), before.times(), Map.of("windows", -1L)),
                Map.of(),
                Map.of(),
                TOPIC_IDS);
        assertThat(ResumePoint.of(List.of(INPUT), ours(100), Map.of(INPUT, rewound), SAME, Long.MAX_VALUE)
                        .progress())
                .isEqualTo(rewound.progress());
    }

    @Test
    void suchACommitIsNoRewindThoughItHasNoRoomForASignature() {
        var bare = CommitMetadata.offsetsOf(checkpointAt(90), CommitMetadata.Detail.PARTITION_TIME);
        assertThat(resume(bare, new ResumePoint.Logs(TOPIC_IDS, Map.of(CHANGELOG, 31L), false))
                        .progress()
                        .times())
                .isEqualTo(CHECKPOINT.progress().times());
    }

    @Test
    void aStandbyMayFindACheckpointThatIsNewerThanTheOffsets() {
        assertThat(resume(ours(90), ResumePoint.Logs.LIVE).progress()).isEqualTo(CHECKPOINT.progress());
    }
}
