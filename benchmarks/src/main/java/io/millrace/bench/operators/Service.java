package io.millrace.bench.operators;

import io.millrace.bench.data.Event;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Stands for a remote service, and costs next to no CPU. A call takes 7 to 27 ms, and one in a thousand takes 3 s, which
 * makes 20 ms on average. The record decides which, so every engine meets the same delays.
 */
public final class Service {
    private static final int SLOW_MS = 3_000;

    /** One for each millisecond, and more than any call takes. */
    private static final int SLOTS = 8_192;

    private final List<Queue<Runnable>> slots = Stream.<Queue<Runnable>>generate(ConcurrentLinkedQueue::new)
            .limit(SLOTS)
            .toList();
    private final long startNanos = System.nanoTime();

    /** The last millisecond whose calls are being answered. */
    private long tick;

    public Service() {
        Thread thread = new Thread(this::answer, "service");
        thread.setDaemon(true);
        thread.start();
    }

    public static String answerTo(String value) {
        return value.substring(0, 20);
    }

    public CompletableFuture<String> call(String value) {
        CompletableFuture<String> answer = new CompletableFuture<>();
        int amount = Event.amountOf(value);
        long dueMs = nowMs() + (amount % 1_000 == 0 ? SLOW_MS : 7 + amount % 21);
        synchronized (this) {
            slots.get((int) (Math.max(dueMs, tick + 1) % SLOTS)).add(() -> answer.complete(answerTo(value)));
        }
        return answer;
    }

    /** Rounded, so that a delay is right on average. */
    private long nowMs() {
        return (System.nanoTime() - startNanos + 500_000) / 1_000_000;
    }

    private void answer() {
        for (long next = 1; ; next++) {
            for (long leftNanos = 1; leftNanos > 0; LockSupport.parkNanos(leftNanos)) {
                leftNanos = startNanos + next * 1_000_000 - System.nanoTime();
            }
            synchronized (this) {
                tick = next;
            }
            Queue<Runnable> due = slots.get((int) (next % SLOTS));
            for (Runnable call = due.poll(); call != null; call = due.poll()) {
                call.run();
            }
        }
    }
}
