package io.millrace.runtime.query;

import io.millrace.config.RuntimeSettings;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.runtime.Services;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;

/**
 * What the cluster last said about itself, for a status. It asks only when it is read, has one question of each kind
 * open at a time, and waits only briefly for the answers. For one thread at a time.
 */
final class ClusterProbe {
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(3);
    private static final long WAIT_MS = 250;
    /** Older ends would show too little lag. */
    private static final long FRESH_MS = 10_000;

    private record Ends(Map<TopicPartition, Long> offsets, long askedAtMs) {}

    private final ClusterAdmin admin;
    private final RuntimeSettings settings;

    private CompletableFuture<?> probe = CompletableFuture.completedFuture(null);
    private CompletableFuture<?> lookup = CompletableFuture.completedFuture(null);
    private volatile boolean reachable = true;
    private volatile Ends ends = new Ends(Map.of(), 0);

    ClusterProbe(Services services) {
        this.admin = services.admin();
        this.settings = services.settings();
    }

    void refresh(Set<TopicPartition> partitions, long nowMs) {
        if (probe.isDone()) {
            probe = admin.isReachable(PROBE_TIMEOUT).thenAccept(answered -> reachable = answered);
        }
        if (lookup.isDone() && !partitions.isEmpty()) {
            lookup = admin.endOffsets(partitions, settings.isolation())
                    .thenAccept(offsets -> ends = new Ends(offsets, nowMs));
        }
        CompletableFuture.allOf(probe, lookup)
                .exceptionally(leavesTheLagUnknown -> null)
                .completeOnTimeout(null, WAIT_MS, TimeUnit.MILLISECONDS)
                .join();
    }

    boolean isReachable() {
        return reachable;
    }

    /** Leaves out the partitions whose ends are not known. */
    Map<TopicPartition, Long> ends(long nowMs) {
        Ends last = ends;
        return nowMs - last.askedAtMs() <= FRESH_MS ? last.offsets() : Map.of();
    }
}
