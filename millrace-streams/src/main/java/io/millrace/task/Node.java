package io.millrace.task;

import io.millrace.metrics.EndToEndLatency;
import io.millrace.metrics.TaskMetrics;
import io.millrace.node.Operator;
import io.millrace.node.Receiver;
import io.millrace.plan.PlannedNode;
import io.millrace.state.InputCursor;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** One processor or sink in a running task: keeps the cursor on the record that it is given, and catches its failures. */
final class Node<K, V> implements Receiver<K, V> {
    final String name;

    /** Other threads read it without a lock, and may see an old value. */
    long received;

    private final int mark;
    private final InputCursor input;
    private final Failures failures;
    /** Only a node without children has them. */
    private final @Nullable EndToEndLatency latency;

    private @Nullable Operator<K, V> operator;

    Node(PlannedNode planned, int place, InputCursor input, Failures failures, TaskMetrics meters) {
        this.name = planned.spec().name();
        this.mark = InputCursor.mark(place, !planned.readsAlone());
        this.input = input;
        this.failures = failures;
        this.latency = planned.children().isEmpty() ? meters.latency(name) : null;
    }

    /** Hands each record to all the nodes in turn. */
    static <K, V> Receiver<K, V> fanOut(List<Node<K, V>> nodes) {
        if (nodes.size() == 1) {
            return nodes.get(0);
        }
        return (key, value, timestampMs, headers) -> {
            for (int i = 0; i < nodes.size(); i++) {
                nodes.get(i).accept(key, value, timestampMs, headers);
            }
        };
    }

    void start(Operator<K, V> started) {
        operator = started;
    }

    /** For any thread. */
    String operatorClass() {
        Operator<K, V> running = operator;
        return running == null ? "" : running.getClass().getName();
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        Operator<K, V> running = operator;
        if (running == null) {
            throw new IllegalStateException(
                    "Node " + name + " is not running. Forward from process() or a punctuator, not from init().");
        }
        received++;
        if (latency != null) {
            latency.add(timestampMs);
        }
        long outerTimestampMs = input.timestamp();
        Headers outerHeaders = input.headers();
        input.carry(timestampMs, headers);
        int outerMark = input.enter(mark);
        try {
            running.accept(key, value, timestampMs, headers);
        } catch (Exception e) {
            failures.inProcessing(name, new Record<>(key, value, Math.max(0, timestampMs), headers), e);
        } finally {
            input.carry(outerTimestampMs, outerHeaders);
            input.enter(outerMark);
        }
    }

    void close() {
        Operator<K, V> running = operator;
        operator = null;
        if (running != null) {
            try {
                running.close();
            } catch (Exception e) {
                throw new StreamsException("Processor " + name + " threw in close().", e);
            }
        }
    }
}
