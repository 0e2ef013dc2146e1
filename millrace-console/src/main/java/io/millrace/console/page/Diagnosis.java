package io.millrace.console.page;

import io.millrace.console.page.Finding.Kind;
import io.millrace.console.page.Finding.Level;
import io.millrace.spi.TaskStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Answers "why is there no output?", with the weightiest reason first. There is always an answer. */
final class Diagnosis {
    /** Less than this much work is what a healthy application has in flight. */
    private static final long LAGGING_SECONDS = 10;
    /** Over a shorter time, reading nothing may only be the wait for a fetch. */
    static final long SETTLED_MS = 5_000;

    static final Finding MEASURING = new Finding(
            Kind.MEASURING, Level.NOTE, "Measuring", "Nothing is known to be wrong. Rates need a few seconds.");

    private Diagnosis() {}

    static List<Finding> of(Group group) {
        List<Finding> findings = new ArrayList<>(InstanceFindings.of(group));
        boolean explained = !findings.isEmpty();
        findings.addAll(NodeFindings.of(group));
        boolean inputWaits = findings.stream().anyMatch(finding -> finding.kind() == Kind.INPUT_WAITS);
        Optional<Finding> lagging = lagging(group).filter(finding -> !explained && !inputWaits);
        lagging.ifPresent(findings::add);
        if (group.output().recent() > 0) {
            findings.add(flowing(group));
        } else if (!explained && lagging.isEmpty()) {
            withoutOutput(group, findings.isEmpty()).ifPresent(findings::add);
        }
        findings.sort(Comparator.comparing(Finding::kind));
        return findings;
    }

    private static Optional<Finding> lagging(Group group) {
        long lag = Objects.requireNonNullElse(group.lag(), 0L);
        long read = group.topology.stream()
                .filter(node -> node.kind() == GraphNode.Kind.SOURCE)
                .mapToLong(node -> group.into(node).recent())
                .sum();
        long windowMs = group.windowMs();
        if (windowMs == 0 || (read == 0 && windowMs < SETTLED_MS) || lag <= read * LAGGING_SECONDS * 1000 / windowMs) {
            return Optional.empty();
        }
        TaskStatus worst = group.runningTasks()
                .max(Comparator.comparingLong(task -> Objects.requireNonNullElse(task.lag(), 0L)))
                .orElseThrow();
        String outlook = read == 0
                ? "Nothing was read in the last %s.".formatted(Words.duration(windowMs))
                : outlook(group, lag);
        return Optional.of(new Finding(
                Kind.LAGGING,
                Level.WARNING,
                "Lagging: %s behind".formatted(Words.count(lag, "record")),
                "Task %s (%s) is furthest behind. %s"
                        .formatted(worst.id(), Words.names(worst.inputs().stream()), outlook)
                        .strip()));
    }

    private static String outlook(Group group, long lag) {
        Map<String, Double> growths = new HashMap<>();
        group.reports().forEach(report -> growths.putAll(report.lagGrowth()));
        if (growths.isEmpty()) {
            return "";
        }
        double growth =
                growths.values().stream().mapToDouble(Double::doubleValue).sum();
        if (growth < 0) {
            return "At this pace the application catches up in about %s."
                    .formatted(Words.duration(Math.round(lag * 1000 / -growth)));
        }
        Set<Integer> first =
                group.ends(GraphNode.Kind.SOURCE).map(GraphNode::subtopology).collect(Collectors.toSet());
        double inputGrowth = group.runningTasks()
                .filter(task -> first.contains(task.subtopology()))
                .mapToDouble(task -> growths.getOrDefault(task.id(), 0.0))
                .sum();
        return inputGrowth < 0
                ? "The application is catching up with its input, whose records now wait in repartition topics."
                : "The application is not catching up.";
    }

    private static Finding flowing(Group group) {
        return new Finding(
                Kind.FLOWING,
                Level.GOOD,
                "Output is flowing",
                "%s read and %s written in the last %s."
                        .formatted(
                                Words.count(group.input().recent(), "record"),
                                Words.count(group.output().recent(), "record"),
                                Words.duration(group.windowMs())));
    }

    private static Optional<Finding> withoutOutput(Group group, boolean unexplained) {
        Amount input = group.input();
        boolean waiting = Objects.requireNonNullElse(group.lag(), 0L) > 0;
        if (input.recent() == 0 && !waiting && (input.total() == 0 || group.windowMs() > 0)) {
            return Optional.of(noInput(group));
        }
        if (input.recent() > 0 && group.ends(GraphNode.Kind.SINK).findAny().isEmpty()) {
            return Optional.of(new Finding(
                    Kind.FLOWING,
                    Level.GOOD,
                    "Records are being processed",
                    "%s read in the last %s. This topology has no output topic."
                            .formatted(Words.count(input.recent(), "record"), Words.duration(group.windowMs()))));
        }
        return Optional.of(MEASURING).filter(measuring -> unexplained);
    }

    private static Finding noInput(Group group) {
        List<GraphNode> sources = group.ends(GraphNode.Kind.SOURCE).toList();
        if (sources.isEmpty()) {
            return new Finding(Kind.NO_INPUT, Level.NOTE, "No input", "This topology only keeps global stores.");
        }
        String topics = Words.names(sources.stream().flatMap(source -> source.topics().stream()));
        return new Finding(
                Kind.NO_INPUT,
                Level.NOTE,
                "No input",
                group.input().total() == 0
                        ? "Nothing has arrived in %s since the tasks started. Older records were processed before, or skipped by auto.offset.reset."
                                .formatted(topics)
                        : "Nothing has arrived in %s in the last %s, and all earlier records have been read."
                                .formatted(topics, Words.duration(group.windowMs())));
    }
}
