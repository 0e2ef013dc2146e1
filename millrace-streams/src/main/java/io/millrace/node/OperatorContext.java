package io.millrace.node;

import io.millrace.metrics.TaskMetrics;
import io.millrace.state.InputCursor;
import io.millrace.state.RowBacked;
import io.millrace.state.Rows;
import io.millrace.support.DefaultSerdes;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import io.millrace.time.ProcessorTime;
import io.millrace.time.Timing;
import io.millrace.trace.Tracer;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** A node's view of its task: all that users' processors get, and the shortcuts that built-in operators take. */
public interface OperatorContext<K, V> extends ProcessorContext<K, V>, FixedKeyProcessorContext<K, V> {
    String nodeName();

    Receiver<K, V> child(String name);

    /**
     * Headers for a record that is derived from the current one. Serializers and processors change headers in place, so
     * this is a copy unless the plan proves that nobody else will look at the original.
     */
    Headers derive(Headers headers);

    InputCursor input();

    /** A store that is connected to this node, or a global one. */
    <SK, SV, R extends Rows<R>> RowBacked<SK, SV, R> rowStore(String name);

    DefaultSerdes defaultSerdes();

    /** The full name of an internal topic. */
    String internalTopic(String name);

    /** The clock of the node's {@link Timing}. It is committed with the task's offsets, so that a restart reopens no closed window. */
    EventClock clock(String name);

    /** For a node whose {@link Timing} holds results. */
    void holdBy(EventClock clock, Holder holder);

    /** For a node that can take in a record and pass it on later. It may have one reporter for each cause. */
    void report(Hold.Reporter reporter);

    /** Has the action run between batches of records: soon after input stops, and now and then while it does not. */
    void betweenBatches(Runnable action);

    /** Throws unless the caller is the thread that runs the task. */
    void requireOwnerThread();

    void addJob(Job job);

    /** Any thread runs this once it has made a {@link Job} of this task due. */
    Runnable waker();

    /** Whether the current record comes straight from the task's input, so that a replay brings it in the same way. */
    boolean isOnCurrentRecord();

    /** Whether the wall clock is made up and the caller is the only thread, as in the test driver. */
    boolean isDriven();

    /** Whether the task may go on after this node has thrown, because of a handler or of a processor that may catch it. */
    boolean maySkipFailures();

    /** Says that this node runs a processor of the application, before that is initialized. */
    void mayCatchFailures();

    /** Whether the stores may hold writes that no whole commit of this topology accounts for. */
    boolean mayHaveUnknownWrites();

    /** Whether the task's last commit had the clock of this name. If not, a version without it may have run. */
    boolean hasResumed(String clock);

    /** A figure that changes whenever the input that reaches this task is rewound. */
    int rewinds();

    /** How far ahead of the wall clock a timestamp may be without being suspect. */
    long futureToleranceMs();

    /** The budget of the memory tier, for the whole process. */
    long heapBytes();

    /** Null unless the node is a user's processor. */
    @Nullable
    ProcessorTime processorTime();

    /**
     * Counts the current record as too late for this window, and keeps it if the application has a topic for that.
     *
     * @param timeMs the event time by which it is late
     */
    void late(Window window, long timestampMs, long timeMs);

    /** The event time by which a store expires its rows. */
    long timeOfStore(String name);

    /** A figure that is committed with the task's offsets under this very name, or -1 if there is none yet. */
    long progress(String name);

    void progress(String name, long value);

    /** The task's one object of this name, for nodes that work together. */
    <T> T shared(String name, Class<T> type, Supplier<T> first);

    /** The same for all tasks of the instance, on whichever thread they run. */
    <T> T sharedByInstance(String name, Class<T> type, Supplier<T> first);

    /** Counts the current record as dropped. The reason is a constant that completes "dropped because ...". */
    void dropped(String reason);

    /**
     * Puts the failure of a record that waited in a store to the application's handler, so that the input which made it
     * due is neither blamed nor lost. Returns only if the stored record is to be skipped.
     *
     * @param origin as much as is known of where the record came from
     * @param keyBytes with {@code valueBytes}, what a dead letter holds
     */
    void failed(
            InputCursor origin,
            Record<?, ?> record,
            byte @Nullable [] keyBytes,
            byte @Nullable [] valueBytes,
            Exception cause);

    TaskMetrics meters();

    /** Null unless the task is traced. */
    @Nullable
    Tracer tracer();
}
