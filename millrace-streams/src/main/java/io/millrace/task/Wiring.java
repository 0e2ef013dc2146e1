package io.millrace.task;

import io.millrace.node.Operator;
import io.millrace.node.OperatorFactory;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.PlannedNode;
import io.millrace.support.Closing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/** The nodes of one task, connected as the plan says. The plan knows no types, so the unchecked casts gather here. */
final class Wiring {
    private final Task task;
    private final List<PlannedNode> planned;
    private final List<Node<Object, Object>> nodes = new ArrayList<>();

    Wiring(Task task) {
        this.task = task;
        this.planned = task.stores.subtopology.nodes();
        planned.forEach(node -> nodes.add(new Node<>(node, task.stores.input, task.failures, task.stores.meters)));
    }

    @SuppressWarnings("unchecked")
    <K, V> NodeContext<K, V> contextOf(String name) {
        return (NodeContext<K, V>) contextOf(planned.stream()
                .filter(node -> node.spec().name().equals(name))
                .findFirst()
                .orElseThrow());
    }

    @SuppressWarnings("unchecked")
    void start() {
        for (int i = 0; i < planned.size(); i++) {
            PlannedNode node = planned.get(i);
            if (node.spec() instanceof NodeSpec.Sink<?, ?> sink) {
                start(
                        i,
                        new SinkWriter<>(
                                (NodeSpec.Sink<Object, Object>) sink,
                                task.stores,
                                task.outbox,
                                task.failures,
                                task.times.sink(sink.name())));
            } else if (node.spec() instanceof NodeSpec.Step step) {
                NodeContext<Object, Object> context = contextOf(node);
                try {
                    start(
                            i,
                            ((OperatorFactory<Object, Object, Object, Object>) step.factory())
                                    .create(context, context.out()));
                } catch (Exception e) {
                    throw new StreamsException("init() failed in processor " + step.name(), e, task.id());
                }
            }
        }
    }

    private void start(int index, Operator<Object, Object> operator) {
        Node<Object, Object> node = nodes.get(index);
        boolean hasStores = !planned.get(index).stores().isEmpty();
        node.start(task.spans == null ? operator : task.spans.operator(node.name, hasStores, operator));
    }

    private NodeContext<Object, Object> contextOf(PlannedNode node) {
        return new NodeContext<>(
                task, node, node.children().stream().map(nodes::get).toList());
    }

    long receivedInAll() {
        return nodes.stream().mapToLong(node -> node.received).sum();
    }

    Map<String, Long> received() {
        return nodes.stream().collect(Collectors.toMap(node -> node.name, node -> node.received));
    }

    /** Parents close first, so that what they forward on closing still finds its way. */
    void close(@Nullable RuntimeException earlier) {
        Closing.all(earlier, nodes.stream().<Runnable>map(node -> node::close).toList());
    }
}
