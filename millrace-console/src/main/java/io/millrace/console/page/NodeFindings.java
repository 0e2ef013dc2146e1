package io.millrace.console.page;

import io.millrace.console.page.Finding.Kind;
import io.millrace.console.page.Finding.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Finds the nodes at which records are lost or come to rest, and says why. */
final class NodeFindings {
    /** The time in which a node was given records and passed none on. */
    private record Silence(GraphNode node, ToLongFunction<Amount> count, String period) {}

    private final Group group;
    private final String lately;
    private final List<Finding> held;
    private final Set<Integer> caching;

    private NodeFindings(Group group) {
        this.group = group;
        this.lately = "in the last " + Words.duration(group.windowMs());
        this.held = HoldFindings.of(group);
        this.caching = group.runningTasks()
                .filter(task -> task.cachedBytes() > 0)
                .map(task -> task.subtopology())
                .collect(Collectors.toSet());
    }

    static List<Finding> of(Group group) {
        return new NodeFindings(group).find();
    }

    private List<Finding> find() {
        List<Finding> findings = new ArrayList<>(held);
        List<Drop> told = new ArrayList<>();
        for (GraphNode node : group.topology) {
            silenceOf(node).ifPresent(silence -> {
                List<Drop> drops = dropsThatExplain(silence);
                if (drops.isEmpty()) {
                    explain(silence).ifPresent(findings::add);
                }
                drops.forEach(drop -> findings.add(dropped(drop, silence.count(), silence.period())));
                told.addAll(drops);
            });
        }
        group.drops.stream()
                .filter(drop ->
                        drop.kind() != Drop.Kind.SKIPPED && drop.records().recent() > 0 && !told.contains(drop))
                .forEach(drop -> findings.add(dropped(drop, Amount::recent, lately)));
        if (!caching.isEmpty()
                && group.input().recent() == 0
                && group.output().recent() == 0
                && group.windowMs() > 0
                && findings.stream().noneMatch(finding -> finding.kind() == Kind.CACHED)) {
            findings.add(cached("Caches hold updates.", List.of()));
        }
        return findings;
    }

    private Optional<Silence> silenceOf(GraphNode node) {
        if (node.subtopology() == GraphNode.GLOBAL
                || (node.kind() == GraphNode.Kind.PROCESSOR && node.children().isEmpty())) {
            return Optional.empty();
        }
        Amount in = group.into(node);
        Amount out = group.outOf(node);
        if (in.total() > 0 && out.total() == 0) {
            return Optional.of(new Silence(node, Amount::total, "so far"));
        }
        return in.recent() > 0 && out.recent() == 0 && group.windowMs() >= Diagnosis.SETTLED_MS
                ? Optional.of(new Silence(node, Amount::recent, lately))
                : Optional.empty();
    }

    /** None, unless they account for most of what the node was given. The counts are read a moment apart. */
    private List<Drop> dropsThatExplain(Silence silence) {
        GraphNode node = silence.node();
        List<Drop> drops = group.drops.stream()
                .filter(drop -> drop.node().equals(node.name()) || node.stores().contains(drop.node()))
                .filter(drop -> silence.count().applyAsLong(drop.records()) > 0)
                .toList();
        long dropped =
                drops.stream().map(Drop::records).mapToLong(silence.count()).sum();
        return 2 * dropped > silence.count().applyAsLong(group.into(node)) ? drops : List.of();
    }

    private static Finding dropped(Drop drop, ToLongFunction<Amount> count, String period) {
        String what = "%s dropped %s %s, each because %s."
                .formatted(
                        drop.node(), Words.count(count.applyAsLong(drop.records()), "record"), period, drop.reason());
        List<String> nodes = List.of(drop.node());
        return switch (drop.kind()) {
            case LATE ->
                new Finding(
                        Kind.LATE_RECORDS,
                        Level.WARNING,
                        "Records are dropped as late",
                        what + " Check their timestamps, or allow a longer grace period.",
                        nodes);
            case FAILED ->
                new Finding(
                        Kind.FAILED_RECORDS,
                        Level.WARNING,
                        "Records fail and are skipped",
                        what + " The log names the first one's offset.",
                        nodes);
            case SKIPPED -> new Finding(Kind.SKIPPED_RECORDS, Level.WARNING, "Records are dropped", what, nodes);
        };
    }

    private Optional<Finding> explain(Silence silence) {
        GraphNode node = silence.node();
        if (node.kind() != GraphNode.Kind.PROCESSOR || isAccountedFor(silence)) {
            return Optional.empty();
        }
        String given = "has been given %s %s, and has passed nothing on."
                .formatted(Words.count(silence.count().applyAsLong(group.into(node)), "record"), silence.period());
        String what = node.name() + " " + given;
        List<String> nodes = List.of(node.name());
        if (!node.stores().isEmpty() && caching.contains(node.subtopology())) {
            return Optional.of(cached(what + " Its task's caches hold updates.", nodes));
        }
        return Optional.of(new Finding(
                Kind.PASSES_NOTHING,
                Level.WARNING,
                node.name() + " passes nothing",
                "It %s %s".formatted(given, adviceFor(node)),
                nodes));
    }

    private String adviceFor(GraphNode node) {
        if (node.stores().isEmpty()) {
            return "If it is a filter, check its condition.";
        }
        String unfed = Words.names(group.topology.stream()
                .filter(source -> source.kind() == GraphNode.Kind.SOURCE
                        && source.subtopology() == node.subtopology()
                        && group.into(source).total() == 0)
                .flatMap(source -> source.topics().stream()));
        return unfed.isEmpty()
                ? "If it is a join, check that both sides have the same keys, and timestamps that fit."
                : "Nothing has arrived in %s since the tasks started, so a join may lack its other side."
                        .formatted(unfed);
    }

    /** Whether it holds records or has yet to say, or a thread is still at work on all that it was given. */
    private boolean isAccountedFor(Silence silence) {
        String node = silence.node().name();
        long calls = group.reports()
                .flatMap(report -> report.profile().calls().stream())
                .filter(call -> call.node().equals(node))
                .count();
        return held.stream().anyMatch(finding -> finding.nodes().contains(node))
                || group.isUnanswered(silence.node())
                || silence.count().applyAsLong(group.into(silence.node())) <= calls;
    }

    private static Finding cached(String what, List<String> nodes) {
        return new Finding(
                Kind.CACHED,
                Level.NOTE,
                "Results wait in a cache",
                what
                        + " They are emitted at the next commit. Lower commit.interval.ms, or set statestore.cache.max.bytes to 0 to get every update.",
                nodes);
    }
}
