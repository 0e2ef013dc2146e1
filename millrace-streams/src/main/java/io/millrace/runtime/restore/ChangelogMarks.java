package io.millrace.runtime.restore;

import io.millrace.task.CommitMetadata;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;

/**
 * The entries of commit metadata by which owners of a task tell committed changelog records from strays. Without
 * transactions nothing else does: a thread that froze in the middle of a commit writes the rest of it when it wakes.
 */
final class ChangelogMarks {
    /** How long a frozen thread is reckoned with. */
    private static final long SUSPICION_MS = Duration.ofDays(1).toMillis();
    /** Holds the time until which records of an unfinished commit may arrive. */
    private static final String SUSPECT_UNTIL = "~w1";
    /** With a hash of a changelog's topic id, holds the offset up to which the commit covers it. */
    private static final String END_PREFIX = "~l1";

    private ChangelogMarks() {}

    static long suspectUntilMs(Collection<OffsetAndMetadata> commits) {
        return commits.stream()
                .mapToLong(commit -> entry(commit, SUSPECT_UNTIL))
                .max()
                .orElse(-1);
    }

    /** Where the committed part of a changelog ends, if all these commits say. */
    static OptionalLong endOf(Uuid topicId, Collection<OffsetAndMetadata> commits) {
        boolean unanimous = commits.stream()
                .allMatch(commit -> !CommitMetadata.isFromKafkaStreams(commit) && entry(commit, nameOf(topicId)) >= 0);
        return unanimous
                ? commits.stream()
                        .mapToLong(commit -> entry(commit, nameOf(topicId)))
                        .max()
                : OptionalLong.empty();
    }

    /** Repeats a commit, and warns any later owner that changelog records are about to be sent. */
    static OffsetAndMetadata announcing(OffsetAndMetadata commit, long nowMs, Map<Uuid, Long> ends) {
        return marked(commit, nowMs + SUSPICION_MS, ends);
    }

    /** The ends are left out unless all fit. */
    static OffsetAndMetadata marked(OffsetAndMetadata commit, long suspectUntilMs, Map<Uuid, Long> ends) {
        Map<String, Long> bare = Map.of(SUSPECT_UNTIL, suspectUntilMs);
        Map<String, Long> full = new HashMap<>(bare);
        ends.forEach((topicId, end) -> full.put(nameOf(topicId), end));
        return CommitMetadata.amend(commit, ChangelogMarks::isMark, List.of(full, bare));
    }

    static OffsetAndMetadata unmarked(OffsetAndMetadata commit) {
        return CommitMetadata.amend(commit, ChangelogMarks::isMark, List.of());
    }

    private static boolean isMark(String name) {
        return name.equals(SUSPECT_UNTIL) || name.startsWith(END_PREFIX);
    }

    private static long entry(OffsetAndMetadata commit, String name) {
        return CommitMetadata.decode(commit.metadata()).entries().getOrDefault(name, -1L);
    }

    private static String nameOf(Uuid topicId) {
        return END_PREFIX + Long.toString(topicId.getLeastSignificantBits() & Long.MAX_VALUE, Character.MAX_RADIX);
    }
}
