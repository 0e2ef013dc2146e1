package io.millrace.time;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says when a task must stop waiting for its watermark, because rows that cannot spill to disk pile up meanwhile. Its
 * clocks then catch up with their own records, as they always do in Kafka Streams, where the application fits its heap.
 */
final class HeapRelief {
    private static final Logger LOG = LoggerFactory.getLogger(HeapRelief.class);

    /** The tasks of the process that have such rows and a watermark. They share a quarter of the heap. */
    private static final AtomicInteger SHARES = new AtomicInteger();

    private static final int HEAP_DIVISOR = 4;

    /** Of very many tasks, few wait for long at once. */
    private static final int MAX_SHARES = 64;

    private final LongSupplier unspillableBytes;
    private final long heapBytes;
    private final List<NodeClock> clocks;
    private boolean sharing;
    private boolean warned;

    // A wait is over once each clock has reached what it had seen when the wait began.
    private final long[] awaitedMs;
    private long startBytes;

    HeapRelief(LongSupplier unspillableBytes, long heapBytes, List<NodeClock> all) {
        this.unspillableBytes = unspillableBytes;
        this.heapBytes = heapBytes;
        this.clocks =
                all.stream().filter(each -> each.scope != NodeClock.Scope.NONE).toList();
        this.awaitedMs = new long[clocks.size()];
    }

    /** To be asked before each pass. */
    boolean isNeeded() {
        long bytes = unspillableBytes.getAsLong();
        if (bytes == 0 || clocks.isEmpty()) {
            return false;
        }
        if (!sharing) {
            sharing = true;
            SHARES.incrementAndGet();
        }
        boolean waits = false;
        for (int i = 0; i < awaitedMs.length; i++) {
            EventClock clock = clocks.get(i).clock;
            waits |= clock.nowMs() < Math.min(awaitedMs[i], clock.highestMs());
        }
        boolean needed = waits
                && bytes - startBytes > heapBytes / HEAP_DIVISOR / Math.min(MAX_SHARES, Math.max(1, SHARES.get()));
        if (!waits || needed) {
            startBytes = bytes;
            for (int i = 0; i < awaitedMs.length; i++) {
                awaitedMs[i] = clocks.get(i).clock.highestMs();
            }
        }
        if (needed && !warned) {
            warned = true;
            LOG.warn(
                    "{} no longer waits for its watermark, because rows in memory would fill the heap. Records of slower partitions can be late. Use persistent, logged stores, or a larger heap.",
                    clocks.get(0).owner);
        }
        return needed;
    }

    void close() {
        if (sharing) {
            sharing = false;
            SHARES.decrementAndGet();
        }
    }
}
