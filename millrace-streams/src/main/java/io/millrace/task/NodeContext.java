package io.millrace.task;

import io.millrace.config.MillraceSettings;
import io.millrace.node.Hold;
import io.millrace.node.Job;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.plan.PlannedNode;
import io.millrace.state.Guarded;
import io.millrace.state.InputCursor;
import io.millrace.state.RowBacked;
import io.millrace.state.Rows;
import io.millrace.support.Durations;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import io.millrace.time.ProcessorTime;
import io.millrace.time.Punctuations;
import io.millrace.trace.Tracer;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** The context of one node in one task. */
final class NodeContext<K, V> extends TaskContext implements OperatorContext<K, V> {
    private final Task task;
    private final PlannedNode planned;
    private final boolean ownsHeaders;
    private final Map<String, Node<K, V>> children = new HashMap<>();
    private final Receiver<K, V> out;
    private final @Nullable ProcessorTime time;
    private final Map<String, StateStore> storeViews = new HashMap<>();
    private final Set<PunctuationType> punctuated = EnumSet.noneOf(PunctuationType.class);

    NodeContext(Task task, PlannedNode planned, List<Node<K, V>> children) {
        super(task.stores);
        this.task = task;
        this.planned = planned;
        this.ownsHeaders = planned.ownsHeaders();
        this.out = Node.fanOut(children);
        this.time = task.times.processor(planned.spec().name());
        children.forEach(child -> this.children.put(child.name, child));
    }

    Receiver<K, V> out() {
        return out;
    }

    @Override
    public String nodeName() {
        return planned.spec().name();
    }

    @Override
    public Receiver<K, V> child(String name) {
        Node<K, V> child = children.get(name);
        if (child == null) {
            throw new StreamsException("This processor has no child named %s to forward to.".formatted(name));
        }
        return child;
    }

    @Override
    public <K1 extends K, V1 extends V> void forward(Record<K1, V1> record) {
        forward(record, null);
    }

    @Override
    public <K1 extends K, V1 extends V> void forward(Record<K1, V1> record, @Nullable String child) {
        beforeForward(record.timestamp());
        (child == null ? out : child(child)).accept(record.key(), record.value(), record.timestamp(), record.headers());
    }

    @Override
    public <K1 extends K, V1 extends V> void forward(FixedKeyRecord<K1, V1> record) {
        forward(record, null);
    }

    @Override
    public <K1 extends K, V1 extends V> void forward(FixedKeyRecord<K1, V1> record, @Nullable String child) {
        beforeForward(record.timestamp());
        (child == null ? out : child(child))
                .accept(record.key(), record.value(), record.timestamp(), new RecordHeaders(record.headers()));
    }

    private void beforeForward(long timestampMs) {
        requireOwnerThread();
        if (time != null) {
            time.forwarded(timestampMs);
        }
    }

    @Override
    public Headers derive(Headers headers) {
        return ownsHeaders ? headers : new RecordHeaders(headers);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The API leaves the store's type to the caller.
    public <S extends StateStore> S getStateStore(String name) {
        StateStore store = storeViews.get(name);
        if (store == null) {
            store = view(name);
            storeViews.put(name, store);
        }
        return (S) store;
    }

    private StateStore view(String name) {
        StateStore own = planned.stores().contains(name) ? task.stores.stores().get(name) : null;
        if (own != null) {
            return own instanceof Guarded guarded ? guarded.forOwner() : own;
        }
        StateStore global = environment.globalStores().get(name);
        if (global != null) {
            return global instanceof Guarded guarded ? guarded.forReaders() : global;
        }
        throw new StreamsException(("Processor %s is not connected to store %s. "
                        + "Name the store in process(), processValues() or transformValues(), name the processor in addStateStore(), "
                        + "or return the store's builder from the supplier's stores().")
                .formatted(nodeName(), name));
    }

    @Override
    @SuppressWarnings("unchecked") // An operator knows the types of its stores.
    public <SK, SV, R extends Rows<R>> RowBacked<SK, SV, R> rowStore(String name) {
        StateStore store = view(name);
        if (!(store instanceof RowBacked)) {
            throw new StreamsException(
                    ("Operator %s cannot work on store %s, which is a %s. A ProcessorWrapper may wrap the builder of a DSL store, "
                                    + "but build() must return the store that the original builder made. "
                                    + "To intercept reads and writes, give the operator a store supplier through Materialized, StreamJoined or dsl.store.suppliers.class.")
                            .formatted(nodeName(), name, store.getClass().getName()));
        }
        return (RowBacked<SK, SV, R>) store;
    }

    @Override
    public Cancellable schedule(Duration interval, PunctuationType type, Punctuator punctuator) {
        long intervalMs = intervalMs(interval);
        return schedule(
                type == PunctuationType.STREAM_TIME ? 0 : Durations.sum(task.nowMs, intervalMs),
                intervalMs,
                type,
                punctuator);
    }

    @Override
    public Cancellable schedule(Instant startTime, Duration interval, PunctuationType type, Punctuator punctuator) {
        long startMs = Durations.millis(Objects.requireNonNull(startTime, "startTime must not be null"), "startTime");
        if (startMs < 0) {
            throw new IllegalArgumentException("The start time of a schedule cannot be before the epoch.");
        }
        return schedule(startMs, intervalMs(interval), type, punctuator);
    }

    private Cancellable schedule(long firstDueMs, long intervalMs, PunctuationType type, Punctuator punctuator) {
        Punctuations schedules = type == PunctuationType.STREAM_TIME && time != null && time.followsWatermark()
                ? time.punctuations()
                : task.punctuations(type);
        Punctuator traced = task.spans == null ? punctuator : task.spans.punctuator(nodeName(), punctuator);
        if (time != null && punctuated.add(type)) {
            report(() -> nextPunctuation(type, schedules.nextDueMs(nodeName())));
        }
        return schedules.add(nodeName(), firstDueMs, intervalMs, timeMs -> task.punctuate(nodeName(), traced, timeMs));
    }

    private @Nullable Hold nextPunctuation(PunctuationType type, long dueMs) {
        return type == PunctuationType.STREAM_TIME
                ? Hold.of(Hold.Cause.STREAM_TIME_PUNCTUATOR, Hold.UNCOUNTED, currentStreamTimeMs(), dueMs)
                : Hold.of(Hold.Cause.WALL_CLOCK_PUNCTUATOR, Hold.UNCOUNTED, task.nowMs, dueMs);
    }

    private static long intervalMs(Duration interval) {
        long intervalMs = Durations.millis(interval, "interval");
        if (intervalMs < 1) {
            throw new IllegalArgumentException("A punctuator's interval must be 1 ms or more.");
        }
        return intervalMs;
    }

    // The contexts of Kafka Streams have these five, and expressions such as Spring's call them by reflection.
    public long timestamp() {
        return input.timestamp();
    }

    public @Nullable String topic() {
        return input.topic();
    }

    public int partition() {
        return input.partition();
    }

    public long offset() {
        return input.offset();
    }

    public Headers headers() {
        return input.headers();
    }

    @Override
    public void commit() {
        task.commitRequested = true;
    }

    @Override
    public long currentSystemTimeMs() {
        return task.nowMs;
    }

    @Override
    public long currentStreamTimeMs() {
        return time != null && time.followsWatermark() ? time.streamTimeMs() : task.streamTimeMs;
    }

    @Override
    public String internalTopic(String name) {
        return environment.plan().topicPrefix() + name;
    }

    @Override
    public EventClock clock(String name) {
        return task.times.clock(nodeName(), name);
    }

    @Override
    public void holdBy(EventClock clock, Holder holder) {
        task.times.holdBy(clock, holder);
    }

    @Override
    public void report(Hold.Reporter reporter) {
        task.inspector.add(nodeName(), reporter);
    }

    @Override
    public void betweenBatches(Runnable action) {
        task.chores.add(action);
    }

    @Override
    public void requireOwnerThread() {
        task.stores.owner.require("Processor", nodeName());
    }

    @Override
    public void addJob(Job job) {
        task.agenda.add(nodeName(), job);
    }

    @Override
    public Runnable waker() {
        return task.agenda.waker;
    }

    @Override
    public boolean isOnCurrentRecord() {
        return task.agenda.isOnCurrentRecord(input);
    }

    @Override
    public boolean isDriven() {
        return task.isDriven();
    }

    @Override
    public boolean maySkipFailures() {
        return task.failures.mayBeSkipped() || task.failures.mayBeCaught;
    }

    @Override
    public void mayCatchFailures() {
        task.failures.mayBeCaught = true;
    }

    @Override
    public boolean mayHaveUnknownWrites() {
        return task.stores.mayHaveUnknownWrites;
    }

    @Override
    public boolean hasResumed(String clock) {
        return task.times.hasResumed(clock);
    }

    @Override
    public int rewinds() {
        return task.times.rewinds();
    }

    @Override
    public long futureToleranceMs() {
        return new MillraceSettings(environment.config()).futureToleranceMs();
    }

    @Override
    public <T> T sharedByInstance(String name, Class<T> type, Supplier<T> first) {
        return type.cast(environment.shared().computeIfAbsent(name, absent -> first.get()));
    }

    @Override
    public @Nullable Tracer tracer() {
        return task.spans == null ? null : task.spans.tracer;
    }

    @Override
    public long heapBytes() {
        return new MillraceSettings(environment.config()).heapBytes();
    }

    @Override
    public @Nullable ProcessorTime processorTime() {
        return time;
    }

    @Override
    public void late(Window window, long timestampMs, long timeMs) {
        dropped("its window has closed");
        task.lateRecords.keep(nodeName(), window, timestampMs, timeMs);
    }

    @Override
    public long timeOfStore(String name) {
        return task.stores.state().clocks().of(name).nowMs();
    }

    @Override
    public long progress(String name) {
        return task.emittedMs.getOrDefault(name, -1L);
    }

    @Override
    public void progress(String name, long value) {
        task.emittedMs.put(name, value);
    }

    @Override
    public <T> T shared(String name, Class<T> type, Supplier<T> first) {

        return type.cast(task.shared.computeIfAbsent(name, absent -> first.get()));
    }

    @Override
    public void failed(
            InputCursor origin,
            Record<?, ?> record,
            byte @Nullable [] keyBytes,
            byte @Nullable [] valueBytes,
            Exception cause) {
        InputCursor input = input();
        InputCursor resume = input.copy();
        input.moveTo(origin.topic(), origin.partition(), origin.offset(), keyBytes, valueBytes);
        input.carry(record.timestamp(), record.headers());
        try {
            task.failures.inProcessing(nodeName(), record, cause);
        } finally {
            input.moveTo(resume);
        }
    }

    @Override
    public void dropped(String reason) {
        task.stores.drops.dropped(nodeName(), reason);
    }
}
