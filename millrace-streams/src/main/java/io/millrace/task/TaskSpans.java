package io.millrace.task;

import io.millrace.node.Operator;
import io.millrace.node.Receiver;
import io.millrace.state.InputCursor;
import io.millrace.trace.Tracer;
import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.Punctuator;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the parts of a traced task, so that an untraced one pays nothing.
 *
 * <p>Caches and buffers keep a record's headers. So the context is written there before a node with stores, and a record
 * that reaches a node with the headers of another trace has waited, and goes on in that trace.
 */
final class TaskSpans {
    final Tracer tracer;

    private final String group;
    private final InputCursor input;

    /** The innermost span of ours. Those of the application's own do not count, so that it may start traces itself. */
    private Tracer.@Nullable Span current;

    TaskSpans(Tracer tracer, TaskContext task) {
        this.tracer = tracer;
        this.group = task.applicationId();
        this.input = task.input;
    }

    <K, V> Receiver<K, V> source(Receiver<K, V> out) {
        return (key, value, timestampMs, headers) -> run(
                tracer.process(
                        group, Objects.requireNonNull(input.topic()), input.partition(), input.offset(), headers),
                () -> out.accept(key, value, timestampMs, headers));
    }

    Punctuator punctuator(String node, Punctuator punctuator) {
        String name = node + " punctuate";
        return timeMs -> run(tracer.begin(name), () -> punctuator.punctuate(timeMs));
    }

    <K, V> Operator<K, V> operator(String node, boolean hasStores, Operator<K, V> operator) {
        String name = node + " resume";
        return new Operator<>() {
            @Override
            public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
                Tracer.Span resumed = tracer.resume(name, headers, current);
                if (resumed == null) {
                    pass(key, value, timestampMs, headers);
                } else {
                    run(resumed, () -> pass(key, value, timestampMs, headers));
                }
            }

            private void pass(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
                if (hasStores) {
                    tracer.mark(headers);
                }
                operator.accept(key, value, timestampMs, headers);
            }

            @Override
            public void close() {
                operator.close();
            }
        };
    }

    private void run(Tracer.Span span, Runnable work) {
        Tracer.Span outer = current;
        current = span;
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            span.fail();
            throw e;
        } finally {
            current = outer;
            span.close();
        }
    }
}
