package io.millrace.console.page;

import io.millrace.spi.Counter;
import io.millrace.spi.Failure;
import io.millrace.spi.Inspection;
import io.millrace.spi.NodeHold;
import io.millrace.spi.OperatorTime;
import io.millrace.spi.Snapshot;
import io.millrace.spi.Status;
import io.millrace.spi.TaskStatus;
import io.millrace.task.FrequentKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.streams.KafkaStreams.State;

/** An instance whose figures and clock a test sets by hand. It runs source, filter, count and sink in a row. */
final class Fixture {
    static final List<GraphNode> TOPOLOGY = List.of(
            new GraphNode("source", 0, GraphNode.Kind.SOURCE, List.of("clicks"), false, List.of(), List.of("filter")),
            new GraphNode("filter", 0, GraphNode.Kind.PROCESSOR, List.of(), false, List.of(), List.of("count")),
            new GraphNode("count", 0, GraphNode.Kind.PROCESSOR, List.of(), false, List.of("counts"), List.of("sink")),
            new GraphNode("sink", 0, GraphNode.Kind.SINK, List.of("out"), false, List.of(), List.of()));

    State state = State.RUNNING;
    boolean paused;
    boolean reachable = true;
    boolean loadingGlobals;
    Failure failure;
    long silentMs;
    long nowMs = 1_000_000;
    List<NodeHold> holds = List.of();
    List<FrequentKey> keys = List.of();
    Set<String> unanswered = Set.of();
    Profile profile = Profile.NONE;
    List<OperatorTime> watermarks = List.of();
    final Map<String, TaskStatus> tasks = new TreeMap<>();

    private final Map<Counter, Long> counts = new HashMap<>();
    private final Rates rates = new Rates();

    Fixture() {
        task("0_0", TaskStatus.Role.RUNNING, 0L, 0, 0);
    }

    void task(String id, TaskStatus.Role role, Long lag, long restored, long cachedBytes) {
        tasks.put(
                id,
                new TaskStatus(
                        id,
                        0,
                        "StreamThread-1",
                        role,
                        List.of("clicks-" + id.substring(2)),
                        lag,
                        restored,
                        cachedBytes));
    }

    void count(String task, Counter.Kind kind, String node, String detail, long records) {
        counts.merge(new Counter(task, kind, node, detail, 0), records, Long::sum);
    }

    void forget(String task) {
        counts.keySet().removeIf(counter -> counter.task().equals(task));
    }

    /** Lets records come as far as a node. */
    void pass(long records, String lastNode) {
        for (GraphNode node : TOPOLOGY) {
            boolean source = node.kind() == GraphNode.Kind.SOURCE;
            count(
                    "0_0",
                    source ? Counter.Kind.READ : Counter.Kind.RECEIVED,
                    node.name(),
                    source ? "clicks" : "",
                    records);
            if (node.kind() == GraphNode.Kind.SINK) {
                count("0_0", Counter.Kind.WRITTEN, node.name(), "out", records);
            }
            if (node.name().equals(lastNode)) {
                return;
            }
        }
    }

    void drop(long records, String node, String reason) {
        count("0_0", Counter.Kind.DROPPED, node, reason, records);
    }

    Report reportAfter(long seconds) {
        nowMs += seconds * 1000;
        List<Counter> counters = new ArrayList<>();
        counts.forEach(
                (key, records) -> counters.add(new Counter(key.task(), key.kind(), key.node(), key.detail(), records)));
        return rates.report(new Snapshot(
                        new Status(
                                "app",
                                "client",
                                nowMs,
                                state,
                                paused,
                                reachable,
                                loadingGlobals,
                                failure,
                                List.of(new Status.ThreadStatus("StreamThread-1", "RUNNING", silentMs)),
                                List.copyOf(tasks.values()),
                                watermarks),
                        counters))
                .with(new Inspection(holds, unanswered, keys), profile);
    }
}
