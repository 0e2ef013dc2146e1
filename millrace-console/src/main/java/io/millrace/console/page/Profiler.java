package io.millrace.console.page;

import io.millrace.spi.InstanceView;
import io.millrace.task.Whereabouts;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Samples the processing threads from outside, for as long as someone keeps asking for the result. */
final class Profiler {
    /** The mean pause between two rounds. It varies, so that rounds do not fall in step with polls or commits. */
    private static final long ROUND_MICROS = 20_000;

    /** The last seconds, which make a profile, are kept in this many slices. */
    private static final int SLICES = 20;

    private static final int ROUNDS_PER_SLICE = 50;

    /** Taking a stack can stop all threads of the JVM. Over time, the pauses are this many times as long as the stops. */
    private static final long PAUSE_FACTOR = 100;

    /** How much of an earlier pause counts. */
    private static final long CREDIT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private record Visit(Whereabouts place, long sinceNanos, String where) {}

    private final InstanceView instance;
    private final ScheduledExecutorService executor;
    private final Duration attention;
    private final Deque<Samples> slices = new ArrayDeque<>();
    private Map<Thread, Visit> visits = Map.of();
    private boolean sampling;
    private long askedAtNanos;
    private long pausedUntilNanos = System.nanoTime() - CREDIT_NANOS;
    private int turn;

    /** @param attention for how long after a question it goes on */
    Profiler(InstanceView instance, ScheduledExecutorService executor, Duration attention) {
        this.attention = attention;
        this.instance = instance;
        this.executor = executor;
    }

    synchronized Profile profile() {
        askedAtNanos = System.nanoTime();
        if (!sampling) {
            sampling = true;
            round();
        }
        Samples all = new Samples();
        slices.forEach(all::addAll);
        return new Profile(
                all.rounds < ROUNDS_PER_SLICE ? List.of() : all.usages(),
                visits.values().stream()
                        .map(visit -> new Profile.Call(
                                visit.place().thread().getName(),
                                visit.place().node(),
                                Math.max(0, TimeUnit.NANOSECONDS.toMillis(askedAtNanos - visit.sinceNanos())),
                                visit.where()))
                        .toList());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each round schedules the next.
    private synchronized void round() {
        if (System.nanoTime() - askedAtNanos > attention.toNanos() || executor.isShutdown()) {
            sampling = false;
            slices.clear();
            visits = Map.of();
            return;
        }
        executor.schedule(this::round, ThreadLocalRandom.current().nextLong(2 * ROUND_MICROS), TimeUnit.MICROSECONDS);
        List<Thread> threads =
                instance.processingThreads().stream().filter(Thread::isAlive).toList();
        Samples slice = currentSlice();
        slice.rounds++;
        follow(instance.whereabouts());
        threads.forEach(thread -> slice.add(markOf(thread)));
        if (!threads.isEmpty() && System.nanoTime() - pausedUntilNanos >= 0) {
            turn = (turn + 1) % threads.size();
            takeStack(threads.get(turn), slice);
        }
    }

    private Samples currentSlice() {
        if (slices.isEmpty() || slices.getLast().rounds == ROUNDS_PER_SLICE) {
            slices.add(new Samples());
        }
        if (slices.size() > SLICES) {
            slices.removeFirst();
        }
        return slices.getLast();
    }

    private void follow(List<Whereabouts> places) {
        Map<Thread, Visit> next = new HashMap<>();
        for (Whereabouts place : places) {
            Visit last = visits.get(place.thread());
            next.put(
                    place.thread(),
                    last != null && last.place().equals(place) ? last : new Visit(place, System.nanoTime(), ""));
        }
        visits = next;
    }

    private Samples.Mark markOf(Thread thread) {
        Visit visit = visits.get(thread);
        return visit == null
                ? Samples.Mark.OUTSIDE
                : new Samples.Mark(
                        visit.place().node(), Stack.outermost(visit.place().operator()));
    }

    private void takeStack(Thread thread, Samples slice) {
        long startNanos = System.nanoTime();
        StackTraceElement[] frames = thread.getStackTrace();
        pausedUntilNanos = startNanos
                - Math.min(CREDIT_NANOS, startNanos - pausedUntilNanos)
                + PAUSE_FACTOR * (System.nanoTime() - startNanos);
        Stack stack = Stack.of(frames);
        slice.add(markOf(thread), stack);
        visits.computeIfPresent(thread, (same, visit) -> new Visit(visit.place(), visit.sinceNanos(), stack.where()));
    }
}
