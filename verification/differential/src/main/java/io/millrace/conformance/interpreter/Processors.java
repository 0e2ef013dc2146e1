package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.Punctuation;
import io.millrace.conformance.scenario.Shape;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** User processors that write down what they see, exercise their store, and forward what they found. */
final class Processors {
    private final UserCode code;
    private final @Nullable Node store;
    private final Set<StoreBuilder<?>> provided;

    /** {@code builder} is that of the node's store, if it has one that is neither global nor read-only. */
    Processors(UserCode code, @Nullable StoreBuilder<?> builder) {
        this.code = code;
        Node last = code.scenario().input(code.node(), code.node().inputs().size() - 1);
        this.store = last.shape() == Shape.STORE ? last : null;
        this.provided = builder != null && last.get(Option.PROVIDED) ? Set.of(builder) : Set.of();
    }

    /** The stores that the caller has to connect by name. */
    String[] storesToConnect() {
        boolean connect = store != null && store.operator() != Operator.GLOBAL_STORE && provided.isEmpty();
        return connect ? new String[] {Objects.requireNonNull(store).storeName()} : new String[0];
    }

    ProcessorSupplier<Object, Object, Object, Object> keyed(List<String> children) {
        return new ProcessorSupplier<>() {
            @Override
            public Processor<Object, Object, Object, Object> get() {
                return new Keyed(children);
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return provided;
            }
        };
    }

    FixedKeyProcessorSupplier<Object, Object, Object> fixedKey() {
        return new FixedKeyProcessorSupplier<>() {
            @Override
            public FixedKeyProcessor<Object, Object, Object> get() {
                return new FixedKey();
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return provided;
            }
        };
    }

    /** Keeps a global or read-only store equal to its topic. */
    static ProcessorSupplier<Object, Object, Void, Void> copyingInto(Node store) {
        return () -> new ContextualProcessor<>() {
            @Override
            public void process(Record<Object, Object> record) {
                if (record.key() != null) {
                    KeyValueStore<Object, Object> entries = context().getStateStore(store.storeName());
                    entries.put(record.key(), record.value());
                }
            }
        };
    }

    private final class Keyed extends ContextualProcessor<Object, Object, Object, Object> {
        private final Work work = new Work();
        private final List<String> children;

        Keyed(List<String> children) {
            this.children = children;
        }

        @Override
        public void init(ProcessorContext<Object, Object> context) {
            super.init(context);
            work.schedule(context, this::forward);
        }

        @Override
        public void process(Record<Object, Object> record) {
            Record<Object, Object> result = record.withValue(
                    work.on(context(), record.key(), record.value(), record.timestamp(), record.headers()));
            if (code.get(Option.REKEYS)) {
                result = result.withKey(code.newKey(record.key(), record.value()));
            }
            if (code.get(Option.ALTERS_RECORD)) {
                result = result.withTimestamp(record.timestamp() + code.get(Option.SALT));
                result.headers().add(code.node().name(), null);
            }
            forward(result);
            code.observe("after forwarding " + Text.of(record.headers()) + Text.of(result.headers()));
        }

        private void forward(Record<Object, Object> record) {
            int child = code.dice(record.key(), record.value()).nextInt(children.size() + 1);
            if (code.get(Option.NAMES_CHILDREN) && child < children.size()) {
                context().forward(record, children.get(child));
            } else {
                context().forward(record);
            }
        }
    }

    private final class FixedKey extends ContextualFixedKeyProcessor<Object, Object, Object> {
        private final Work work = new Work();

        @Override
        public void init(FixedKeyProcessorContext<Object, Object> context) {
            super.init(context);
            // A punctuator has no way to make a FixedKeyRecord, so it cannot forward.
            work.schedule(context, record -> {});
        }

        @Override
        public void process(FixedKeyRecord<Object, Object> record) {
            FixedKeyRecord<Object, Object> result = record.withValue(
                    work.on(context(), record.key(), record.value(), record.timestamp(), record.headers()));
            if (code.get(Option.ALTERS_RECORD)) {
                result = result.withTimestamp(Math.max(0, record.timestamp() - code.get(Option.SALT)));
                result.headers().remove("h");
            }
            context().forward(result);
        }
    }

    /** What both kinds of processor do. */
    private final class Work {
        /** What a punctuator forwards can come back through a repartition topic and move stream time on, for ever. */
        private static final int MAX_PUNCTUATIONS = 100;

        private int records;
        private int punctuations;
        private @Nullable Cancellable schedule;

        void schedule(ProcessingContext context, Consumer<Record<Object, Object>> forward) {
            Punctuation punctuation = code.get(Option.PUNCTUATION);
            if (punctuation == Punctuation.NONE) {
                return;
            }
            PunctuationType type = punctuation == Punctuation.STREAM_TIME
                    ? PunctuationType.STREAM_TIME
                    : PunctuationType.WALL_CLOCK_TIME;
            Duration interval = Duration.ofMillis(code.get(Option.SIZE_MS));
            Punctuator punctuator = nowMs -> {
                code.observe("punctuated at " + nowMs + " " + clocks(context));
                Object key = code.anyKey(code.dice(nowMs, null));
                forward.accept(
                        new Record<>(key, exercise(context, key, "P" + nowMs, nowMs, new RecordHeaders()), nowMs));
                if (++punctuations == (code.get(Option.CANCELS) ? 3 : MAX_PUNCTUATIONS)) {
                    Objects.requireNonNull(schedule).cancel();
                }
            };
            Instant anchor =
                    Instant.ofEpochMilli(code.scenario().settings().get(Option.START_MS) + 3L * code.get(Option.SALT));
            schedule = code.get(Option.ANCHORED)
                    ? context.schedule(anchor, interval, type, punctuator)
                    : context.schedule(interval, type, punctuator);
        }

        @Nullable
        Object on(
                ProcessingContext context,
                @Nullable Object key,
                @Nullable Object value,
                long timestampMs,
                Headers headers) {
            String origin = context.recordMetadata()
                    .map(from -> from.topic() + "/" + from.partition() + "/" + from.offset())
                    .orElse("nowhere");
            code.observe(Text.of(key) + " : " + Text.of(value) + " @" + timestampMs + " " + Text.of(headers) + " from "
                    + origin + " " + clocks(context));
            Object result = exercise(context, key, value, timestampMs, headers);
            return code.get(Option.COUNTS_IN_FIELD) ? Text.of(result) + "/" + ++records : result;
        }

        private @Nullable Object exercise(
                ProcessingContext context,
                @Nullable Object key,
                @Nullable Object value,
                long timestampMs,
                Headers headers) {
            if (store == null) {
                return code.newValue(null, value);
            }
            SplittableRandom dice = code.dice(Text.of(key) + timestampMs, value);
            List<String> results =
                    new StoreExercise(code.of(store), key, value, timestampMs, headers, dice).run(context);
            results.forEach(code::observe);
            if (dice.nextInt(10) == 0) {
                context.commit();
            }
            return code.newValue(null, Integer.toHexString(results.hashCode()));
        }

        private String clocks(ProcessingContext context) {
            return "streamTime=" + context.currentStreamTimeMs() + " wallClock=" + context.currentSystemTimeMs();
        }
    }
}
