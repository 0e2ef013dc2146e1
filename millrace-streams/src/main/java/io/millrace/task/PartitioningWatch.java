package io.millrace.task;

import io.millrace.metrics.MetricsRegistry;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.Plan;
import io.millrace.task.KeySample.Pair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports joined topics that hold the same key in different partitions. It compares where keys were seen by the tasks of
 * one instance, and so assumes nothing about the partitioner.
 */
public final class PartitioningWatch {
    private static final Logger LOG = LoggerFactory.getLogger(PartitioningWatch.class);
    private static final long CHECK_INTERVAL_MS = 1_000;

    private final MetricsRegistry metrics;
    private final List<KeySample> samples = new ArrayList<>();
    private final Map<String, KeySample> sampleBySource = new HashMap<>();
    private final Set<Pair> reported = new HashSet<>();
    private volatile Map<Pair, Integer> keysApart = Map.of();
    private volatile long nextCheckMs;

    PartitioningWatch(Plan plan, MetricsRegistry metrics) {
        this.metrics = metrics;
        for (List<NodeSpec.Source<?, ?>> joined : plan.copartitioned()) {
            KeySample sample = new KeySample();
            samples.add(sample);
            joined.forEach(source -> sampleBySource.put(source.name(), sample));
        }
    }

    /** Null if the source is not joined. */
    @Nullable
    KeySample sampleOf(String source) {
        return sampleBySource.get(source);
    }

    void checkIfDue(long nowMs) {
        if (nowMs >= nextCheckMs && !samples.isEmpty()) {
            check(nowMs);
        }
    }

    private synchronized void check(long nowMs) {
        if (nowMs < nextCheckMs) {
            return;
        }
        nextCheckMs = nowMs + CHECK_INTERVAL_MS;
        Map<Pair, Integer> earlier = keysApart;
        Map<Pair, Integer> current = new HashMap<>();
        samples.forEach(sample -> current.putAll(sample.keysApart()));
        keysApart = current;
        current.forEach((pair, keys) -> {
            // The copies of a broadcast arrive one by one, so a single check proves nothing.
            if (earlier.containsKey(pair) && reported.add(pair)) {
                report(pair, keys);
            }
        });
    }

    private void report(Pair pair, int keys) {
        LOG.warn(
                "The joined topics {} and {} are partitioned differently: {} sampled keys are in one partition of the first"
                        + " and in another of the second, so their records never meet. Give the producers of both the"
                        + " same partitioner, or call repartition() on the side that differs before the join.",
                pair.topic(),
                pair.otherTopic(),
                keys);
        metrics.addKeysApart(pair.topic(), pair.otherTopic(), () -> keysApart.getOrDefault(pair, 0));
    }
}
