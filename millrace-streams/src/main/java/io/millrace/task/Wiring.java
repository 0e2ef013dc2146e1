package io.millrace.task;

import io.millrace.node.Operator;
import io.millrace.node.OperatorFactory;
import io.millrace.plan.NodeSpec;
import io.millrace.plan.PlannedNode;
import io.millrace.plan.Subtopology;
import io.millrace.state.InputCursor;
import io.millrace.support.Closing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/** The nodes of one task, connected as the plan says. The plan knows no types, so the unchecked casts gather here. */
final class Wiring {
    /** The mark of a task that is between the records of a batch. The places of its nodes follow. */
    static final int READING = InputCursor.mark(1, true);

    private static final int FIRST_PLACE = 2;

    private final Task task;
    private final List<PlannedNode> planned;
    private final List<Node<Object, Object>> nodes = new ArrayList<>();
    private final Map<String, Integer> places = new HashMap<>();

    Wiring(Task task) {
        this.task = task;
        this.planned = task.stores.subtopology.nodes();
        for (PlannedNode node : planned) {
            int place = FIRST_PLACE + nodes.size();
            places.put(node.spec().name(), place);
            nodes.add(new Node<>(node, place, task.stores.input, task.failures, task.stores.meters));
        }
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

    /** For what a node does between records. */
    int markOf(String node) {
        return InputCursor.mark(places.getOrDefault(node, 0), true);
    }

    @Nullable
    Whereabouts whereabouts() {
        InputCursor input = task.stores.input;
        int place = input.place();
        Thread thread = task.stores.owner.last();
        if (place == 0 || thread == null) {
            return null;
        }
        if (place >= FIRST_PLACE) {
            Node<?, ?> node = nodes.get(place - FIRST_PLACE);
            return new Whereabouts(thread, node.name, node.operatorClass(), node.received);
        }
        // The record that it reads follows the last one in its partition.
        Subtopology part = task.stores.subtopology;
        String source = Optional.ofNullable(input.topic())
                .flatMap(part::sourceOf)
                .orElseGet(() -> part.sources().get(0))
                .name();
        return new Whereabouts(thread, source, Task.class.getName(), input.offset());
    }

    Map<String, Long> received() {
        return nodes.stream().collect(Collectors.toMap(node -> node.name, node -> node.received));
    }

    /** Parents close first, so that what they forward on closing still finds its way. */
    void close(@Nullable RuntimeException earlier) {
        Closing.all(earlier, nodes.stream().<Runnable>map(node -> node::close).toList());
    }
}
