package io.millrace.console.page;

import io.millrace.spi.Inspection;
import io.millrace.spi.Status;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one instance tells the others of itself.
 *
 * @param windowMs how far back its recent counts reach; 0 in its first report
 * @param reads of its running tasks
 * @param lagGrowth by running task, how much its lag has grown a second within that window, if that is known
 */
record Report(
        Status status,
        long windowMs,
        List<Flow> flows,
        List<Restore> restores,
        List<Read> reads,
        Map<String, Double> lagGrowth,
        Inspection inspection,
        Profile profile) {
    static final Inspection UNINSPECTED = new Inspection(List.of(), Set.of(), List.of());

    /** A task that restores, in changelog offsets. What is not known yet is null. */
    record Restore(
            String task,
            long done,
            @Nullable Long remaining,
            @Nullable Long leftMs) {}

    record Read(String task, String topic, Amount records) {}

    // An instance of an earlier release leaves these out.
    Report {
        reads = Objects.requireNonNullElse(reads, List.of());
        lagGrowth = Objects.requireNonNullElse(lagGrowth, Map.of());
        inspection = Objects.requireNonNullElse(inspection, UNINSPECTED);
        profile = Objects.requireNonNullElse(profile, Profile.NONE);
    }

    Report with(Inspection inspected, Profile sampled) {
        return new Report(status, windowMs, flows, restores, reads, lagGrowth, inspected, sampled);
    }

    double perSecondOf(String task, String topic) {
        return reads.stream()
                .filter(read -> read.task().equals(task) && read.topic().equals(topic))
                .mapToDouble(read -> read.records().perSecond())
                .sum();
    }
}
