package io.millrace.operator.async;

import io.millrace.metrics.TaskMetrics;
import io.millrace.node.Hold;
import io.millrace.node.Job;
import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.node.Receiver;
import io.millrace.operator.Lineage;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.RowBacked;
import io.millrace.state.StoreCodec;
import io.millrace.support.Durations;
import io.millrace.time.Boundary;
import io.millrace.time.EventClock;
import io.millrace.time.Holder;
import io.millrace.time.Timing;
import io.millrace.trace.Tracer;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Makes a call for each record, and forwards its result. Calls for different keys overlap.
 *
 * <p>A call always gets its record from the bytes that a commit would store. So a repeat sees what the first call saw, and
 * a wrong serde fails at the first record, and not at some later commit.
 */
public final class AsyncCalls<K, V, R> implements Operator<K, V>, Job {
    public static final String STORE = "-pending";

    /** Pending records of all such operators take up to this part of the state budget, on top of it. */
    private static final int HEAP_DIVISOR = 4;

    private final OperatorContext<K, R> context;
    private final Receiver<K, R> out;
    private final CallRule<K, V, R> rule;
    private final StoreCodec<K, V> codec;
    private final EventClock clock;
    private final PendingRecords pending;
    private final Answers<R> answers;
    private final CallSlots.Account slots;
    private final @Nullable ExecutorService threads;
    private final AtomicInteger heapSharers;
    private final String tokenScope;
    private final Lineage lineage;

    /** In the order of their start, and so of their time-outs. */
    private final Set<Answers.Attempt<R>> inFlight = new LinkedHashSet<>();

    private final Queue<PendingRecord> backingOff =
            new PriorityQueue<>(Comparator.comparingLong(record -> record.retryAtMs));
    private final LongAdder retried = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private long timeoutAtMs = Long.MAX_VALUE;
    private int ordinal;

    private AsyncCalls(OperatorContext<K, R> context, Receiver<K, R> out, CallRule<K, V, R> rule) {
        String name = context.nodeName();
        this.context = context;
        this.out = out;
        this.rule = rule;
        RowBacked<K, V, KeyValueRows> store = context.rowStore(name + STORE);
        this.codec = store.codec();
        this.clock = context.clock(name);
        this.lineage = Lineage.of(context);
        this.heapSharers = context.sharedByInstance("tasks with calls", AtomicInteger.class, AtomicInteger::new);
        long heapBytes = context.heapBytes() / HEAP_DIVISOR;
        this.pending = new PendingRecords(
                store.rows(), () -> Math.max(1, heapBytes / Math.max(1, heapSharers.get())), this::see);
        this.answers = new Answers<>(context.waker());
        this.threads = rule.blocks() && !context.isDriven()
                ? context.sharedByInstance(
                        "threads of " + name, ExecutorService.class, () -> CallThreads.of(name, rule.maxInFlight()))
                : null;
        this.tokenScope =
                context.applicationId() + '/' + name + '/' + context.taskId().partition();
        context.holdBy(clock, Holder.delaying(pending::oldestMs));
        context.addJob(this);
        context.report(this::calls);
        context.report(this::retries);
        TaskMetrics meters = context.meters();
        meters.gauge(name, "calls-in-flight", "Calls that have not answered", inFlight::size);
        meters.gauge(name, "calls-pending-records", "Records that have no result yet", pending::count);
        meters.gauge(name, "calls-pending-bytes", "What those take on the heap", pending::bytes);
        meters.gauge(name, "calls-retried-total", "Calls that failed and were made again", retried::sum);
        meters.gauge(name, "calls-failed-total", "Records whose last call failed", failed::sum);
        this.slots = context.sharedByInstance(
                        "slots of " + name, CallSlots.class, () -> new CallSlots(rule.maxInFlight()))
                .open(context.waker());
        heapSharers.incrementAndGet();
    }

    public static <K, V, R> OperatorFactory<K, V, K, R> node(String name, CallRule<K, V, R> rule) {
        OperatorFactory<K, V, K, R> factory = (context, out) -> new AsyncCalls<>(context, out, rule);
        return factory.timed(Timing.delaying(name, Boundary.NEVER));
    }

    /** Null also if all records wait behind one that is backing off. */
    private @Nullable Hold calls() {
        long nowMs = context.currentSystemTimeMs();
        return inFlight.isEmpty() && !backingOff.isEmpty()
                ? null
                : Hold.of(
                        Hold.Cause.CALLS_IN_FLIGHT,
                        pending.count(),
                        nowMs,
                        inFlight.isEmpty() ? nowMs : inFlight.iterator().next().startedAtMs);
    }

    private @Nullable Hold retries() {
        return Hold.of(Hold.Cause.RETRIES, backingOff.size(), context.currentSystemTimeMs(), firstRetryMs());
    }

    private long firstRetryMs() {
        return backingOff.isEmpty() ? Long.MAX_VALUE : backingOff.element().retryAtMs;
    }

    @Override
    public void observe(long timestampMs) {
        ordinal = 0;
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        InputCursor origin = context.input().copy();
        origin.carry(timestampMs, new RecordHeaders(headers));
        byte[] keyBytes;
        byte[] valueBytes;
        try {
            keyBytes = key == null ? null : codec.keyBytes(key, origin.headers());
            valueBytes = codec.valueBytes(value, origin.headers());
        } catch (StreamsException e) {
            throw new StreamsException(
                    "%s stores the records that await a call. Give it their serdes with AsyncOptions.withSerdes()."
                            .formatted(context.nodeName()),
                    e);
        }
        see(timestampMs);
        pending.add(origin, context.isOnCurrentRecord() ? ordinal++ : lineage.next(origin), keyBytes, valueBytes);
    }

    /** Only what the clock has seen counts as held, and a window below may have moved the clock past this record. */
    private void see(long timestampMs) {
        clock.observe(timestampMs);
        clock.recall(Math.min(timestampMs, clock.nowMs()));
    }

    /** While a record waits for a slot, further ones could only wait too. */
    @Override
    public boolean isFull() {
        return !pending.ready.isEmpty() || pending.isFull();
    }

    @Override
    public long dueAtMs() {
        if (answers.hasAny() || canStart() || pending.canReadBack()) {
            return 0;
        }
        return Math.min(timeoutAtMs, firstRetryMs());
    }

    private boolean canStart() {
        return !pending.ready.isEmpty() && !slots.isRefused();
    }

    /** Answers come before time-outs: the thread itself may have been away. */
    @Override
    public void step() {
        long nowMs = context.currentSystemTimeMs();
        if (canStart() && slots.take()) {
            start(pending.ready.remove(), nowMs);
        } else if (answers.hasAny()) {
            Answers.Attempt<R> attempt = answers.take();
            end(attempt, attempt.result, attempt.failure);
        } else if (pending.canReadBack()) {
            pending.readBack();
        } else if (!backingOff.isEmpty() && backingOff.element().retryAtMs <= nowMs) {
            pending.ready.add(backingOff.remove());
        } else if (timeoutAtMs <= nowMs) {
            Answers.Attempt<R> oldest = inFlight.iterator().next();
            interrupt(oldest);
            end(
                    oldest,
                    null,
                    new TimeoutException("A call of %s did not answer within %d ms."
                            .formatted(context.nodeName(), rule.timeoutMs())));
        }
    }

    private void start(PendingRecord record, long nowMs) {
        Answers.Attempt<R> attempt = new Answers.Attempt<>(record, nowMs);
        inFlight.add(attempt);
        if (inFlight.size() == 1) {
            timeoutAtMs = Durations.sum(nowMs, rule.timeoutMs());
        }
        Tracer tracer = context.tracer();
        if (tracer == null) {
            call(attempt, record);
        } else {
            tracer.within(record.origin.headers(), () -> call(attempt, record));
        }
    }

    private void call(Answers.Attempt<R> attempt, PendingRecord record) {
        try {
            Record<K, V> input = read(record);
            String scope = tokenScope;
            CallRule.Call<K, V, R> function = rule.call();
            Callable<CompletionStage<? extends R>> call =
                    () -> function.start(input.key(), input.value(), () -> record.token(scope));
            if (threads == null) {
                answers.await(attempt, call);
            } else {
                attempt.thread = threads.submit(blocking(answers, attempt, call));
            }
        } catch (RuntimeException e) {
            answers.add(attempt, null, e);
        }
    }

    /** Static, so that a thread which is stuck does not keep the task on the heap. */
    private static <R> Runnable blocking(
            Answers<R> answers, Answers.Attempt<R> attempt, Callable<CompletionStage<? extends R>> call) {
        return () -> {
            try {
                answers.await(attempt, call);
            } catch (Error e) {
                answers.add(attempt, null, e);
            }
        };
    }

    /** A deserializer may take headers away that a repeat needs. */
    private Record<K, V> read(PendingRecord record) {
        Headers headers = new RecordHeaders(record.origin.headers());
        return new Record<>(
                keyOf(record, headers),
                codec.value(record.value, headers),
                record.origin.timestamp(),
                record.origin.headers());
    }

    private @Nullable K keyOf(PendingRecord record, Headers headers) {
        return record.key == null ? null : codec.key(record.key, headers);
    }

    private void end(Answers.Attempt<R> attempt, @Nullable R result, @Nullable Throwable failure) {
        PendingRecord record = attempt.record;
        if (record == null) {
            // It has timed out.
            return;
        }
        attempt.record = null;
        inFlight.remove(attempt);
        timeoutAtMs = inFlight.isEmpty()
                ? Long.MAX_VALUE
                : Durations.sum(inFlight.iterator().next().startedAtMs, rule.timeoutMs());
        slots.release();
        if (failure == null) {
            pending.remove(record);
            InputCursor origin = record.origin;
            context.input().moveTo(origin);
            lineage.enter(context.nodeName(), origin, record.ordinal);
            try {
                out.accept(
                        keyOf(record, new RecordHeaders(origin.headers())),
                        result,
                        origin.timestamp(),
                        origin.headers());
            } finally {
                lineage.leave();
            }
        } else {
            fail(record, causeOf(failure));
        }
    }

    private static Exception causeOf(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof Error error) {
            throw error;
        }
        return cause instanceof Exception exception ? exception : new ExecutionException(cause);
    }

    private void fail(PendingRecord record, Exception cause) {
        if (record.failures < rule.retries() && isRetriable(cause)) {
            record.retryAtMs = Durations.sum(context.currentSystemTimeMs(), rule.backoffMs(++record.failures));
            backingOff.add(record);
            retried.increment();
            return;
        }
        failed.increment();
        pending.remove(record);
        InputCursor origin = record.origin;
        Record<K, V> input;
        try {
            input = read(record);
        } catch (RuntimeException unreadable) {
            // That is why the call has failed.
            input = new Record<>(null, null, origin.timestamp(), origin.headers());
        }
        boolean hasSource = origin.sourceRawKey() != null || origin.sourceRawValue() != null;
        context.failed(
                origin,
                input,
                hasSource ? origin.sourceRawKey() : record.key,
                hasSource ? origin.sourceRawValue() : record.value,
                cause);
    }

    private boolean isRetriable(Exception cause) {
        try {
            return rule.isRetriable().test(cause);
        } catch (RuntimeException e) {
            cause.addSuppressed(new IllegalStateException("The test of retryIf() has thrown too.", e));
            return false;
        }
    }

    /** A stage of the user's is never cancelled, since others may share it. */
    private static void interrupt(Answers.Attempt<?> attempt) {
        if (attempt.thread != null) {
            attempt.thread.cancel(true);
        }
    }

    @Override
    public void save() {
        pending.save();
    }

    @Override
    public void close() {
        for (Answers.Attempt<R> attempt : inFlight) {
            attempt.record = null;
            interrupt(attempt);
        }
        slots.close();
        heapSharers.decrementAndGet();
    }
}
