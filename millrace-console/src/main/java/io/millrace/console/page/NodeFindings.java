package io.millrace.console.page;

import io.millrace.console.page.Finding.Kind;
import io.millrace.console.page.Finding.Level;
import io.millrace.spi.OperatorTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Finds the nodes at which records are lost or come to rest, and says why. */
final class NodeFindings {
    /** A watermark always trails by a commit or two. */
    private static final long HELD_MS = 5_000;

    /** The time in which a node was given records and passed none on. */
    private record Silence(GraphNode node, ToLongFunction<Amount> count, String period) {}

    private final Group group;
    private final String lately;
    private final Set<String> holders;
    private final Map<String, OperatorTime> watermarks;
    private final Set<Integer> caching;

    private NodeFindings(Group group) {
        this.group = group;
        this.lately = "in the last " + Words.duration(group.windowMs());
        this.holders =
                group.statuses().flatMap(status -> status.holders().stream()).collect(Collectors.toSet());
        this.watermarks = group.watermarks().stream().collect(Collectors.toMap(OperatorTime::node, mark -> mark));
        this.caching = group.runningTasks()
                .filter(task -> task.cachedBytes() > 0)
                .map(task -> task.subtopology())
                .collect(Collectors.toSet());
    }

    static List<Finding> of(Group group) {
        return new NodeFindings(group).find();
    }

    private List<Finding> find() {
        List<Finding> findings = new ArrayList<>();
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
        if (node.kind() != GraphNode.Kind.PROCESSOR) {
            return Optional.empty();
        }
        String given = "has been given %s %s, and has passed nothing on."
                .formatted(Words.count(silence.count().applyAsLong(group.into(node)), "record"), silence.period());
        String what = node.name() + " " + given;
        List<String> nodes = List.of(node.name());
        OperatorTime mark = watermarks.get(node.name());
        boolean holds = holders.contains(node.name());
        if (!holds && !node.stores().isEmpty() && caching.contains(node.subtopology())) {
            return Optional.of(new Finding(
                    Kind.CACHED,
                    Level.NOTE,
                    "Results wait in a cache",
                    what
                            + " Its task's caches emit at the next commit. Lower commit.interval.ms, or set statestore.cache.max.bytes to 0 to get every update.",
                    nodes));
        }
        if (mark != null && Group.heldMs(mark) >= HELD_MS) {
            String where = mark.timeMs() < 0
                    ? "Its watermark has not started"
                    : "Its watermark is %s behind its newest record".formatted(Words.duration(Group.heldMs(mark)));
            return Optional.of(new Finding(
                    Kind.WATERMARK_HELD,
                    Level.WARNING,
                    "Windows wait for a watermark held by " + mark.heldBy(),
                    "%s %s, and moves once that partition has caught up.".formatted(what, where),
                    nodes));
        }
        if (holds) {
            String time = mark == null || mark.timeMs() < 0 ? "" : ", and is at " + Words.time(mark.timeMs());
            return Optional.of(new Finding(
                    Kind.SUPPRESSED,
                    Level.NOTE,
                    "Results are held until their window or time limit ends",
                    "%s Its event time moves with the timestamps of new records%s.".formatted(what, time),
                    nodes));
        }
        return Optional.of(new Finding(
                Kind.PASSES_NOTHING,
                Level.WARNING,
                node.name() + " passes nothing",
                "It " + given
                        + (node.stores().isEmpty()
                                ? " If it is a filter, check its condition."
                                : " If it is a join, check that both sides have the same keys, and timestamps that fit."),
                nodes));
    }
}
