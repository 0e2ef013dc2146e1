package io.millrace.bench.recovery;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which instance answers each partition, since when, and the longest silence of each since a mark. */
final class Timeline {
    private record Lane(String instance, long sinceNanos, long lastNanos, long longestSilenceNanos) {}

    private final Map<Integer, Lane> lanes = new HashMap<>();
    private long markNanos;

    void mark(long nowNanos) {
        markNanos = nowNanos;
        lanes.replaceAll((partition, lane) -> new Lane(lane.instance, lane.sinceNanos, lane.lastNanos, 0));
    }

    void answered(int partition, String instance, long nowNanos) {
        Lane lane = lanes.getOrDefault(partition, new Lane(instance, nowNanos, nowNanos, 0));
        long sinceNanos = lane.instance.equals(instance) ? lane.sinceNanos : nowNanos;
        lanes.put(partition, new Lane(instance, sinceNanos, nowNanos, silenceNanos(lane, nowNanos)));
    }

    List<Integer> partitionsOf(String instance) {
        return lanes.entrySet().stream()
                .filter(lane -> lane.getValue().instance.equals(instance))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** From the mark to the first answer of the instance on each of its partitions, in ascending order. */
    List<Double> secondsToTakeOver(String instance) {
        return lanes.values().stream()
                .filter(lane -> lane.instance.equals(instance))
                .map(lane -> (lane.sinceNanos - markNanos) / 1e9)
                .sorted()
                .toList();
    }

    /** Includes a silence that has not ended. */
    double longestSilenceSeconds(List<Integer> partitions, long nowNanos) {
        return lanes.entrySet().stream()
                .filter(lane -> partitions.contains(lane.getKey()))
                .mapToDouble(lane -> silenceNanos(lane.getValue(), nowNanos) / 1e9)
                .max()
                .orElseThrow();
    }

    private static long silenceNanos(Lane lane, long nowNanos) {
        return Math.max(lane.longestSilenceNanos, nowNanos - lane.lastNanos);
    }
}
