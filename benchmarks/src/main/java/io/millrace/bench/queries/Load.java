package io.millrace.bench.queries;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Threads that put numbered queries until they are stopped. */
final class Load {
    private final long startNanos = System.nanoTime();
    private final AtomicInteger next = new AtomicInteger();
    private final List<CompletableFuture<LongStream>> threads;
    private volatile boolean stopped;

    /** The latencies are in milliseconds. */
    record Figures(double perSecond, double median, double p99) {}

    /**
     * @param perSecond 0 for as fast as the answers come. Otherwise a query's latency counts from when it was due, so
     *     that a stall shows in all that it held up.
     */
    Load(int connections, int perSecond, IntConsumer query) {
        threads = IntStream.range(0, connections)
                .mapToObj(each ->
                        CompletableFuture.supplyAsync(() -> ask(perSecond, query), body -> new Thread(body).start()))
                .toList();
    }

    private LongStream ask(int perSecond, IntConsumer query) {
        LongStream.Builder latencies = LongStream.builder();
        do {
            int number = next.getAndIncrement();
            long dueNanos =
                    perSecond == 0 ? System.nanoTime() : startNanos + TimeUnit.SECONDS.toNanos(number) / perSecond;
            while (dueNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
            }
            query.accept(number);
            latencies.add(System.nanoTime() - dueNanos);
        } while (!stopped);
        return latencies.build();
    }

    Figures stop() {
        stopped = true;
        List<LongStream> all = threads.stream().map(CompletableFuture::join).toList();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        long[] sorted =
                all.stream().flatMapToLong(latencies -> latencies).sorted().toArray();
        return new Figures(
                sorted.length / seconds, sorted[sorted.length / 2] / 1e6, sorted[(int) (sorted.length * 0.99)] / 1e6);
    }
}
