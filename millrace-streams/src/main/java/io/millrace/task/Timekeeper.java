package io.millrace.task;

import io.millrace.checkpoint.TaskTimes;
import io.millrace.plan.TimeFlow;
import io.millrace.state.TaskState;
import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import io.millrace.time.Watermark;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves a task's clocks by what it hears of other tasks, and has it commit what they need to hear of it.
 *
 * <p>A report goes down the nodes as a record would. Each operator lets out what is due before those below it move,
 * and stores expire last.
 */
final class Timekeeper {
    /** A step takes this part of the way that is left, so what it lets out is a small part of what is held. */
    private static final int STEP_DIVISOR = 64;

    private static final long MIN_STEP_MS = 10_000;

    private final Task task;
    private final TimeFlow flow;
    private final Horizon horizon;
    private final Map<String, NodeTime> nodes = new LinkedHashMap<>();
    private final Map<String, NodeTime> clockOwners = new HashMap<>();
    private final Map<String, Set<String>> sharers = new HashMap<>();
    private final StoreTimes stores;
    private List<NodeTime> listeners = List.of();

    /** Null unless something in the task listens. */
    private @Nullable TimeReports reports;

    /** The report that holds and is not yet applied in full. */
    private @Nullable TimeReport due;

    private volatile String unreached = "";

    Timekeeper(Task task, TimeFlow flow, Horizon horizon) {
        this.task = task;
        this.flow = flow;
        this.horizon = horizon;
        List<NodeTime> all =
                task.stores.subtopology.nodes().stream().map(NodeTime::new).toList();
        for (NodeTime node : all) {
            nodes.put(node.name(), node);
            node.sources.addAll(flow.sourcesOf(node.name()));
            for (int child : node.planned.children()) {
                node.children.add(all.get(child));
                all.get(child).parents.add(node);
            }
        }
        this.stores = new StoreTimes(task.stores, flow, horizon);
    }

    private NodeTime node(String name) {
        return Objects.requireNonNull(nodes.get(name));
    }

    EventClock clock(String node, String name) {
        EventClock clock = task.clocks.clock(name);
        if (clockOwners.putIfAbsent(name, node(node)) == null) {
            horizon.streamReached(clock.highestMs());
            clock.judgeBy(horizon);
            node(node).clocks.add(clock);
        }
        shares(node, name);
        return clock;
    }

    /** Nodes that share an object also share the clock of its name. */
    void shares(String node, String name) {
        sharers.computeIfAbsent(name, first -> new HashSet<>()).add(node);
    }

    void onAdvance(String node, EventClock clock, long holdMs, Runnable action) {
        node(node).waiters.add(new NodeTime.Waiter(clock, holdMs, action));
    }

    void toleratesDelay(String node, long delayMs) {
        node(node).toleratedMs = delayMs;
    }

    void addsDisorderToDelay(String node) {
        node(node).addsDisorder = true;
    }

    void shiftsTime(String node) {
        node(node).shiftsTime = true;
    }

    /** Starts a sink. Returns the clock that is to see each timestamp that it writes, if one is needed. */
    @Nullable
    EventClock sink(String name) {
        if (!flow.watchesSink(name)) {
            return null;
        }
        nodes.values().forEach(NodeTime::inherit);
        NodeTime sink = node(name);
        sink.isWatchedSink = true;
        if (sink.shiftedAbove || sink.heldAbove) {
            EventClock written = new EventClock();
            written.observe(task.clocks.resumedSink(name).highestMs());
            written.judgeBy(horizon);
            sink.written = written;
        }
        task.clocks.trackSink(name, () -> progressOf(sink));
        return sink.written;
    }

    private TaskTimes.Sink progressOf(NodeTime sink) {
        long watermarkMs = listeners.contains(sink) ? sink.watermarkMs : Long.MAX_VALUE;
        EventClock written = sink.written;
        if (written == null) {
            return new TaskTimes.Sink(watermarkMs, TaskTimes.ABSENT, TaskTimes.ABSENT, TaskTimes.ABSENT);
        }
        boolean delayIsKnown = sink.heldAbove && (!sink.shiftedAbove || flow.holdsBack(sink.sources));
        return new TaskTimes.Sink(
                watermarkMs,
                written.highestMs(),
                delayIsKnown ? sink.delayMs : TaskTimes.ABSENT,
                sink.floorMs < 0 ? TaskTimes.ABSENT : sink.floorMs);
    }

    /** Follows the start of all nodes. */
    void start(Collection<InputQueue<?, ?>> queues) {
        clockOwners.forEach((name, owner) ->
                sharers.getOrDefault(name, Set.of()).forEach(node -> owner.sources.addAll(flow.sourcesOf(node))));
        nodes.values().forEach(NodeTime::inherit);
        Set<NodeTime> following = flow.limits() ? aboveWatchedHolders() : Set.of();
        listeners = nodes.values().stream()
                .filter(node -> node.isWatchedSink || !node.clocks.isEmpty() || !node.waiters.isEmpty())
                .filter(node -> flow.watchesAll(node.sources))
                .filter(node -> flow.idles()
                        || flow.holdsBack(node.sources)
                        || following.contains(node)
                        || (node.isWatchedSink && node.heldAbove))
                .toList();
        for (NodeTime node : listeners) {
            node.limited = flow.holdsBack(node.sources);
            node.follows = !node.shiftedAbove && following.contains(node);
            if (node.limited) {
                node.clocks.forEach(clock -> clock.limitTo(EventClock.UNKNOWN));
            }
        }
        clockOwners.forEach(this::catchUpWithStore);
        stores.start(task.clocks, nodes.values(), clockOwners.keySet());
        nodes.values().stream()
                .filter(node -> !node.clocks.isEmpty())
                .forEach(node -> showMetrics(node.name(), () -> node.clocks.get(0), () -> node.heldBy));
        stores.showMetrics(nodes.values(), this::showMetrics);
        if (!listeners.isEmpty() || stores.areLimited()) {
            reports = new TimeReports(
                    queues.stream().filter(this::isWatchedRepartition).toList());
        }
    }

    /** Kafka Streams commits no clocks. Windows that their store has expired must not open again, empty, under a watermark. */
    private void catchUpWithStore(String clock, NodeTime owner) {
        if (owner.limited && !task.clocks.wasResumed(clock)) {
            owner.planned.stores().stream()
                    .filter(store -> clock.equals(store) || clock.startsWith(store + "/"))
                    .forEach(store -> task.clocks
                            .clock(clock)
                            .advanceTo(task.stores.state().clocks().of(store).nowMs()));
        }
    }

    /**
     * The operators that hold records for a watched sink, and the nodes above them. Were they to wait for a later record
     * of their own, the other tasks' results would make theirs late.
     */
    private Set<NodeTime> aboveWatchedHolders() {
        Set<NodeTime> feeding = new HashSet<>();
        Set<NodeTime> above = new HashSet<>();
        List<NodeTime> all = new ArrayList<>(nodes.values());
        for (int i = all.size() - 1; i >= 0; i--) {
            NodeTime node = all.get(i);
            if (node.isWatchedSink || node.children.stream().anyMatch(feeding::contains)) {
                feeding.add(node);
                if (!node.waiters.isEmpty() || node.children.stream().anyMatch(above::contains)) {
                    above.add(node);
                }
            }
        }
        return above;
    }

    private boolean isWatchedRepartition(InputQueue<?, ?> queue) {
        return task.stores
                .subtopology
                .sourceOf(queue.partition.topic())
                .filter(source -> flow.isRepartition(source.name()) && flow.watchesAll(Set.of(source.name())))
                .isPresent();
    }

    private void showMetrics(String node, Supplier<EventClock> clock, Supplier<String> heldBy) {
        task.stores.meters.watermark(
                node, () -> clock.get().nowMs(), () -> clock.get().highestMs(), () -> {
                    EventClock time = clock.get();
                    String own = unreached;
                    return time.nowMs() >= time.highestMs() ? "" : own.isEmpty() ? heldBy.get() : own;
                });
    }

    boolean listens() {
        return reports != null;
    }

    /** Whether results wait for a watermark, here or further down. Otherwise it only lets rows expire. */
    boolean holdsResults() {
        return listeners.stream().anyMatch(node -> node.isWatchedSink || !node.waiters.isEmpty());
    }

    void hear(TimeReport report) {
        if (reports != null) {
            reports.add(report);
        }
    }

    /** Applies what has come to hold. Returns whether there is anything new to commit. */
    boolean advance() {
        if (reports == null) {
            return false;
        }
        TimeReport report = due == null ? reports.takeDue() : due;
        InputQueue<?, ?> behind = reports.farBehind();
        unreached = behind == null ? "" : behind.partition.toString();
        boolean moved = false;
        due = report;
        TaskState state = task.stores.state();
        while (report != null && due != null) {
            long stopMs = nextStopMs(report);
            for (NodeTime node : listeners) {
                moved |= advance(node, report.of(node.sources), stopMs);
            }
            if (stopMs == Long.MAX_VALUE) {
                due = null;
            } else if ((state.needsCommit() && state.hasUncommittedWrites()) || task.outbox.isFull()) {
                return true;
            }
        }
        return stores.advance(report) || moved;
    }

    /**
     * How far time may go in one step. What operators let out stays on the heap as a deletion until the next commit, and
     * a watermark that leaps can free more than the heap holds.
     */
    private long nextStopMs(TimeReport report) {
        long stopMs = Long.MAX_VALUE;
        for (NodeTime node : listeners) {
            if (node.limited && !node.waiters.isEmpty()) {
                long watermarkMs = report.of(node.sources).watermarkMs();
                for (EventClock clock : node.clocks) {
                    long leftMs = Math.min(watermarkMs, clock.highestMs()) - clock.nowMs();
                    if (leftMs > MIN_STEP_MS) {
                        stopMs = Math.min(stopMs, clock.nowMs() + Math.max(MIN_STEP_MS, leftMs / STEP_DIVISOR));
                    }
                }
            }
        }
        return stopMs;
    }

    private boolean advance(NodeTime node, Watermark combined, long stopMs) {
        long watermarkMs = Math.min(combined.watermarkMs(), stopMs);
        long idleMs = Math.min(combined.floorMs(), stopMs);
        long floorMs = Math.max(node.floorMs, node.follows ? node.following(watermarkMs) : node.delayed(idleMs));
        boolean rises =
                floorMs > node.floorMs || ((node.limited || node.isWatchedSink) && watermarkMs > node.watermarkMs);
        node.heldBy = combined.heldBy();
        horizon.streamReached(combined.furthestMs());
        if (rises && node.storeAbove && !node.clocks.isEmpty()) {
            // An update that waits in a cache above must arrive before its time has passed.
            task.emitCached();
        }
        node.watermarkMs = watermarkMs;
        node.floorMs = floorMs;
        boolean moved = false;
        for (EventClock clock : node.clocks) {
            long beforeMs = clock.nowMs();
            clock.reconsider(combined.furthestMs());
            if (node.limited) {
                clock.limitTo(watermarkMs);
            }
            clock.advanceTo(floorMs);
            moved |= clock.nowMs() > beforeMs;
        }
        if (moved || (rises && node.clocks.isEmpty())) {
            node.waiters.forEach(
                    waiter -> task.runBetweenRecords(node.name(), waiter.clock().nowMs(), waiter.action()));
        }
        if (node.written != null) {
            node.written.reconsider(combined.furthestMs());
            return rises;
        }
        return moved;
    }
}
