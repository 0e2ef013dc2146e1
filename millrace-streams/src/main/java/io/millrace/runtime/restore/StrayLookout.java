package io.millrace.runtime.restore;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.runtime.worker.RunningTask;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Asks now and then where a thread's changelogs end, since a task that writes nothing would not notice a stray by itself. */
public final class StrayLookout {
    private static final long INTERVAL_MS = 5_000;

    private final ClusterAdmin admin;
    private @Nullable CompletableFuture<Map<TopicPartition, Long>> highWatermarks;
    private long lookedAtMs;

    public StrayLookout(ClusterAdmin admin) {
        this.admin = admin;
    }

    /** Throws if a changelog that is not written just now has gained a former owner's record. */
    public void look(List<RunningTask> tasks, long nowMs) {
        if (highWatermarks != null && highWatermarks.isDone()) {
            Map<TopicPartition, Long> found = highWatermarks.join();
            highWatermarks = null;
            tasks.forEach(running -> running.changelogs.compare(found, nowMs));
        } else if (highWatermarks == null && Math.abs(nowMs - lookedAtMs) >= INTERVAL_MS) {
            lookedAtMs = nowMs;
            Set<TopicPartition> watched = tasks.stream()
                    .flatMap(running -> running.changelogs.watched(nowMs).stream())
                    .collect(Collectors.toSet());
            if (!watched.isEmpty()) {
                highWatermarks = admin.endOffsets(watched, IsolationLevel.READ_UNCOMMITTED)
                        .exceptionally(unanswered -> Map.of());
            }
        }
    }
}
