package io.millrace.api;

import io.millrace.dsl.OwnSteps;
import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.node.UserProcessors;
import io.millrace.operator.timer.KeyedTimers;
import io.millrace.plan.Composite;
import io.millrace.plan.Graph;
import io.millrace.support.LentHeaders;
import io.millrace.time.ProcessorTime;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Passes for a processor supplier, so that both APIs take it. A topology has it add its nodes, and calls no processor of it. */
record TimerNodes<K, V, KOut, VOut>(
        TimerProcessor.Supplier<K, V, KOut, VOut> supplier,
        @Nullable Serde<K> keySerde) implements ProcessorSupplier<K, V, KOut, VOut>, Composite {
    TimerNodes {
        UserProcessors.requireFreshInstances(supplier::get);
    }

    @Override
    public void addTo(Graph graph, String name, List<String> parents, @Nullable Serde<?> streamKeys) {
        OperatorFactory<K, Object, KOut, VOut> processor = (context, out) -> new Callbacks(context);
        OwnSteps.addTimerProcessor(
                graph,
                name,
                parents,
                processor,
                Objects.requireNonNullElse(supplier.stores(), Set.of()),
                keySerde == null ? streamKeys : keySerde);
    }

    @Override
    public Processor<K, V, KOut, VOut> get() {
        return new Misplaced<>();
    }

    private static final class Misplaced<K, V, KOut, VOut> implements Processor<K, V, KOut, VOut> {
        @Override
        public void process(Record<K, V> record) {
            throw new IllegalStateException(
                    "This processor has no timers. Give the result of Timers.processor() to process() or addProcessor() as it is.");
        }
    }

    private final class Callbacks implements Operator<K, Object> {
        private final TimerProcessor<K, V, KOut, VOut> processor = supplier.get();
        private final ProcessorTime time;

        Callbacks(OperatorContext<KOut, VOut> context) {
            this.time = Objects.requireNonNull(context.processorTime());
            context.mayCatchFailures();
            processor.init(context, new Timers<>(KeyedTimers.<K>of(context)));
        }

        @Override
        @SuppressWarnings("unchecked") // All that is no firing is a value of the stream.
        public void accept(@Nullable K key, @Nullable Object value, long timestampMs, Headers headers) {
            time.received(timestampMs);
            if (value instanceof KeyedTimers.Firing firing) {
                processor.onTimer(new Timer<>(
                        Objects.requireNonNull(key),
                        firing.name(),
                        Instant.ofEpochMilli(firing.timeMs()),
                        firing.byWallClock() ? PunctuationType.WALL_CLOCK_TIME : PunctuationType.STREAM_TIME,
                        timestampMs));
            } else {
                processor.process(new Record<>(key, (V) value, timestampMs, new LentHeaders(headers)));
            }
        }

        @Override
        public void close() {
            processor.close();
        }
    }
}
