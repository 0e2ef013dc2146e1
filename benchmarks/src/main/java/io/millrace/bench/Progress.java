package io.millrace.bench;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Sees from inside the application when its input ends, so that no engine is charged for waiting on a commit timer. */
final class Progress {
    private static final Duration STALLED_AFTER = Duration.ofMinutes(5);
    private static final Duration LOOK_EVERY = Duration.ofMillis(100);
    private static final Duration COMMIT_EVERY = Duration.ofMillis(200);

    private final AtomicLong unread;
    private final CompletableFuture<Boolean> allRead = new CompletableFuture<>();
    private final CompletableFuture<Boolean> failure = new CompletableFuture<>();

    Progress(long records) {
        unread = new AtomicLong(records);
    }

    void count(KStream<String, ?> input) {
        input.foreach((key, value) -> {
            if (unread.decrementAndGet() == 0) {
                allRead.complete(true);
            }
        });
    }

    /** Once the input has ended, keeps asking for commits, which move cached records on to the next internal topic. */
    <V> void commitAtTheEnd(KStream<String, V> input) {
        input.filter((key, value) -> false).process(() -> new Processor<String, V, Void, Void>() {
            @Override
            public void init(ProcessorContext<Void, Void> context) {
                context.schedule(COMMIT_EVERY, PunctuationType.WALL_CLOCK_TIME, nowMs -> {
                    if (allRead.isDone()) {
                        context.commit();
                    }
                });
            }

            @Override
            public void process(Record<String, V> record) {}
        });
    }

    void fail(Throwable error) {
        failure.completeExceptionally(error);
        allRead.completeExceptionally(error);
    }

    void awaitInput() throws InterruptedException, ExecutionException {
        await(unread::get, allRead);
    }

    void startAndAwaitRunning(KafkaStreams streams) throws InterruptedException, ExecutionException {
        var running = new CompletableFuture<Boolean>();
        streams.setStateListener((state, before) -> {
            if (state == KafkaStreams.State.RUNNING) {
                running.complete(true);
            }
        });
        streams.start();
        CompletableFuture.anyOf(running, failure).get();
    }

    /** Waits for {@code remaining} to reach zero. */
    void await(LongSupplier remaining) throws InterruptedException, ExecutionException {
        await(remaining, failure);
    }

    private static void await(LongSupplier remaining, CompletableFuture<Boolean> wakeUp)
            throws InterruptedException, ExecutionException {
        long before = -1;
        long movedNanos = 0;
        for (long now = remaining.getAsLong(); now > 0; now = remaining.getAsLong()) {
            if (now != before) {
                before = now;
                movedNanos = System.nanoTime();
            }
            try {
                wakeUp.get(LOOK_EVERY.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                if (System.nanoTime() - movedNanos > STALLED_AFTER.toNanos()) {
                    throw new BenchException("The engine has stood still for %d minutes with %d records to go."
                            .formatted(STALLED_AFTER.toMinutes(), now));
                }
            }
        }
    }

    void rethrowFailure() {
        failure.getNow(false);
    }
}
