package io.millrace.runtime.restore;

import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.Writer;
import io.millrace.state.LogPosition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Where a running task's changelogs end, and whether anyone else writes to them.
 *
 * <p>Under at-least-once each commit is announced before its changelog records are sent. An owner that finds an
 * announcement as the last commit is <em>suspicious</em>: its predecessor may yet send rows that are older than its own.
 * It then commits the ends of its changelogs with its offsets, and starts again if they gain a record that it did not
 * write. A restore stops at those ends, and the first commit after it writes every row again that a stray has touched.
 */
public final class ChangelogWatch {
    private final OpenStores stores;
    private final long suspectUntilMs;
    private final Runnable onStray;
    /** The next offset in each changelog that the task writes. */
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    /** Those of them whose strays could be undone. */
    private final Set<TopicPartition> watched = new HashSet<>();

    private final Corrections corrections = new Corrections();

    ChangelogWatch(OpenStores stores, Map<TopicPartition, LogSpan> spans, long suspectUntilMs, Runnable onStray) {
        this.stores = stores;
        this.suspectUntilMs = suspectUntilMs;
        this.onStray = onStray;
        spans.forEach((log, span) -> {
            if (stores.writes(log)) {
                ends.put(log, span.end());
                if (stores.stores.state().canRestate(log)) {
                    watched.add(log);
                }
            }
        });
    }

    public boolean writesChangelogs() {
        return !ends.isEmpty();
    }

    /** The changelogs in which strays are looked for. */
    Set<TopicPartition> watched(long nowMs) {
        return nowMs < suspectUntilMs ? watched : Set.of();
    }

    /** Takes records from beyond the committed end of a changelog, with which the stores are level. */
    void retract(List<ConsumerRecord<byte[], byte[]>> strays) {
        for (ConsumerRecord<byte[], byte[]> stray : strays) {
            if (stray.key() != null) {
                corrections.add(stray, stores.stores.state().restate(stray));
            }
        }
    }

    public boolean hasCorrections() {
        return !corrections.isEmpty();
    }

    /** They must arrive before the task's own changes. */
    public List<ProducerRecord<byte[], byte[]>> takeCorrections() {
        return corrections.take();
    }

    /** Learns where the records went that have been sent and answered. */
    public void follow(Writer writer, long nowMs) {
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
            TopicPartition log = end.getKey();
            Writer.Stretch written = writer.takeWritten(log);
            if (written == null) {
                continue;
            }
            if (written.end() < 0) {
                // With acks=0 the producer learns no offsets.
                watched.remove(log);
            } else if (watched(nowMs).contains(log) && !written.continues(end.getValue())) {
                throw strayIn(log);
            } else {
                end.setValue(written.end());
            }
        }
    }

    /** For high watermarks that were read while none of the task's records were in flight. */
    void compare(Map<TopicPartition, Long> highWatermarks, long nowMs) {
        for (TopicPartition log : watched(nowMs)) {
            if (highWatermarks.getOrDefault(log, -1L) > endOf(log)) {
                throw strayIn(log);
            }
        }
    }

    private RecoverableException strayIn(TopicPartition log) {
        onStray.run();
        return new RecoverableException(
                RecoverableException.Kind.ABORTED,
                "Task %s must correct its changelog.".formatted(stores.id),
                new IllegalStateException("A former owner has written to %s.".formatted(log)));
    }

    public long endOf(TopicPartition changelog) {
        return Objects.requireNonNull(ends.get(changelog));
    }

    /** The last commit again, to be made before anything is sent to the changelogs. */
    public OffsetAndMetadata announcing(OffsetAndMetadata last, long nowMs) {
        return ChangelogMarks.announcing(
                last, nowMs, byTopicId(nowMs, log -> checkpointOf(log).nextOffset()));
    }

    /** A commit that covers all that has been {@linkplain #follow followed}. */
    public OffsetAndMetadata concluding(OffsetAndMetadata sealed, long nowMs) {
        return nowMs < suspectUntilMs
                ? ChangelogMarks.marked(sealed, suspectUntilMs, byTopicId(nowMs, this::endOf))
                : ChangelogMarks.unmarked(sealed);
    }

    private Map<Uuid, Long> byTopicId(long nowMs, Function<TopicPartition, Long> offset) {
        return watched(nowMs).stream()
                .collect(Collectors.toMap(log -> checkpointOf(log).topicId(), offset));
    }

    private LogPosition checkpointOf(TopicPartition log) {
        return Objects.requireNonNull(stores.checkpoints.get(log));
    }
}
