package io.millrace.console.page;

import io.millrace.console.page.Finding.Kind;
import io.millrace.console.page.Finding.Level;
import io.millrace.console.page.Stack.Part;
import io.millrace.node.Hold;
import io.millrace.spi.TaskStatus;
import io.millrace.task.FrequentKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Answers "why is it slow?".
 *
 * @param findings the weightiest first; there is always one
 * @param threads the time that the usages add up to
 * @param keys the busiest first
 */
record Speed(List<Finding> findings, double threads, List<Usage> usages, List<Skew> skews, List<BusyKey> keys) {
    /** Something is named only if it takes this much of one thread, and this much of the time that is not idle. */
    private static final double MIN_THREADS = 0.25;

    private static final double MIN_SHARE = 0.4;

    /** A task is overloaded if it has this many times the mean load of its fellows, and enough records to tell. */
    private static final double SKEWED = 2;

    private static final long MIN_LOAD = 100;

    /** Of its partition. */
    private static final double HOT_SHARE = 0.3;

    /** Threads that are idle for this share of their time are not what limits the application as a whole. */
    private static final double SPARE = 0.5;

    private static final int MAX_KEYS = 5;

    /**
     * How the load of a sub-topology is spread. A task's load is what it has lately read, and its lag.
     *
     * @param task the one with the most
     * @param share of that task
     */
    record Skew(int subtopology, int tasks, long load, String task, List<String> inputs, double share) {
        boolean overloads() {
            return load >= MIN_LOAD && share >= SKEWED * (1 - share) / (tasks - 1);
        }
    }

    /** @param share of its partition's records */
    record BusyKey(String key, String task, String partition, double share, double perSecond) {}

    static Speed of(Group group, boolean lagging) {
        List<Usage> usages = Usage.summed(group.reports().flatMap(report -> report.profile().usages().stream()));
        List<Finding> findings = new ArrayList<>();
        Speed speed = new Speed(
                findings, usages.stream().mapToDouble(Usage::threads).sum(), usages, skews(group), keys(group));
        Level level = lagging ? Level.WARNING : Level.NOTE;
        if (group.runningTasks().findAny().isEmpty()) {
            findings.add(new Finding(Kind.MEASURING, Level.NOTE, "No task is running", "There is nothing to measure."));
        } else if (!usages.isEmpty()) {
            speed.skews.stream().filter(Skew::overloads).forEach(skew -> findings.add(speed.skewed(skew, level)));
            speed.slowNode(level)
                    .or(() -> slowCalls(group).filter(calls -> lagging))
                    .or(() -> speed.slowKafka(level))
                    .ifPresent(findings::add);
            if (!lagging && speed.idle() >= SPARE) {
                findings.add(new Finding(Kind.IDLE, Level.GOOD, "The threads have time to spare", speed.idleness()));
            }
        }
        if (findings.isEmpty()) {
            findings.add(speed.unremarkable());
        }
        findings.sort(Comparator.comparing(Finding::kind));
        return speed;
    }

    private static List<Skew> skews(Group group) {
        Map<Integer, List<TaskStatus>> parts = group.runningTasks()
                .collect(Collectors.groupingBy(TaskStatus::subtopology, TreeMap::new, Collectors.toList()));
        List<Skew> skews = new ArrayList<>();
        parts.forEach((part, tasks) -> {
            long load = tasks.stream().mapToLong(task -> loadOf(task, group)).sum();
            TaskStatus top = tasks.stream()
                    .max(Comparator.comparingLong(task -> loadOf(task, group)))
                    .orElseThrow();
            if (tasks.size() > 1 && load > 0) {
                skews.add(
                        new Skew(part, tasks.size(), load, top.id(), top.inputs(), (double) loadOf(top, group) / load));
            }
        });
        return skews;
    }

    private static long loadOf(TaskStatus task, Group group) {
        return group.readBy(task.id()).recent() + Objects.requireNonNullElse(task.lag(), 0L);
    }

    private static List<BusyKey> keys(Group group) {
        List<BusyKey> keys = new ArrayList<>();
        for (Report report : group.reports().toList()) {
            for (FrequentKey key : report.inspection().keys()) {
                String partition = key.topic() + "-" + key.partition();
                report.status().tasks().stream()
                        .filter(task -> task.role() == TaskStatus.Role.RUNNING
                                && task.inputs().contains(partition))
                        .forEach(task -> keys.add(new BusyKey(
                                key.key(),
                                task.id(),
                                partition,
                                key.share(),
                                key.share() * report.perSecondOf(task.id(), key.topic()))));
            }
        }
        return keys.stream()
                .sorted(Comparator.comparingDouble(BusyKey::perSecond).reversed())
                .limit(MAX_KEYS)
                .toList();
    }

    private Finding skewed(Skew skew, Level level) {
        String load = "Task %s, one of %d, has %s of their load."
                .formatted(skew.task(), skew.tasks(), Words.percent(skew.share()));
        return keys.stream()
                .filter(key -> key.task().equals(skew.task()) && key.share() >= HOT_SHARE)
                .findFirst()
                .map(key -> new Finding(
                        Kind.HOT_KEY,
                        level,
                        "The key %s is hot".formatted(key.key()),
                        "It has %s of the records in %s. %s One thread takes all records of a key, so more threads or partitions do not help: split the key, or do less for it."
                                .formatted(Words.percent(key.share()), key.partition(), load)))
                .orElseGet(() -> new Finding(
                        Kind.SKEW,
                        level,
                        "The load is uneven: most is in " + Words.names(skew.inputs().stream()),
                        load + " No key stands out so far. Check how its producers choose a partition."));
    }

    private double total(Part part) {
        return usages.stream().mapToDouble(usage -> usage.of(part)).sum();
    }

    private double idle() {
        return total(Part.IDLE) / threads;
    }

    private String idleness() {
        return "They wait for input %s of the time.".formatted(Words.percent(idle()));
    }

    private boolean standsOut(double time) {
        return time >= MIN_THREADS && time >= MIN_SHARE * (threads - total(Part.IDLE));
    }

    private Optional<Finding> slowNode(Level level) {
        return usages.stream()
                .filter(usage -> !usage.node().isEmpty() && standsOut(usage.threads()))
                .findFirst()
                .map(usage -> new Finding(
                        Kind.SLOW_NODE,
                        level,
                        "%s takes %s of the threads' time"
                                .formatted(usage.node(), Words.percent(usage.threads() / threads)),
                        usage.parts().entrySet().stream()
                                .max(Map.Entry.comparingByValue())
                                .map(part -> "%s of that is %s"
                                        .formatted(
                                                Words.percent(part.getValue() / usage.threads()),
                                                describe(part.getKey(), usage)))
                                .orElse(""),
                        List.of(usage.node())));
    }

    private static String describe(Part part, Usage usage) {
        return switch (part) {
            case CODE -> usage.where().isEmpty() ? "in your code." : "in your code, at %s.".formatted(usage.where());
            case SERDES -> "in serdes. Smaller values, or a faster format, would help.";
            case STORES -> "in stores. Fewer scans, or more memory for state, would help.";
            case KAFKA, IDLE -> "spent on sending to Kafka.";
            case ENGINE -> "in Millrace itself.";
        };
    }

    private static Optional<Finding> slowCalls(Group group) {
        return group.holds().stream()
                .filter(held -> held.hold().cause() == Hold.Cause.CALLS_IN_FLIGHT)
                .max(Comparator.comparingLong(held -> held.hold().count()))
                .map(held -> new Finding(
                        Kind.SLOW_CALLS,
                        Level.WARNING,
                        held.node() + " waits for its calls",
                        "Calls for one key run one after another. If keys differ and the service can take more, raise maxInFlight.",
                        List.of(held.node())));
    }

    private Optional<Finding> slowKafka(Level level) {
        return Optional.of(total(Part.KAFKA))
                .filter(time -> standsOut(time) && idle() < SPARE)
                .map(time -> new Finding(
                        Kind.SLOW_KAFKA,
                        level,
                        "Kafka takes %s of the threads' time".formatted(Words.percent(time / threads)),
                        "They read what was fetched, or wait for the brokers to take their output and commits."));
    }

    private Finding unremarkable() {
        double split = Arrays.stream(Part.values()).mapToDouble(this::total).sum();
        if (split <= threads / 2) {
            return new Finding(Kind.MEASURING, Level.NOTE, "Measuring", "Sampling has begun, and needs a few seconds.");
        }
        return new Finding(
                Kind.EVEN,
                Level.NOTE,
                "Nothing stands out",
                idle() < SPARE
                        ? "The work is spread over the nodes, so add threads or instances to go faster."
                        : "The threads are not the limit. " + idleness());
    }
}
