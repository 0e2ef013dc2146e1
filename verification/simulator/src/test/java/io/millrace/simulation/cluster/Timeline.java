package io.millrace.simulation.cluster;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.UUID;

/**
 * The virtual clock, the one source of chance, and the trace. An event may itself call {@link #runFor}: that is how a
 * thread stalls in the middle of a call while the rest of the world goes on.
 */
public final class Timeline {
    public static final long START_MS = 1_700_000_000_000L;

    private record Event(long atMs, long sequence, Runnable action) {}

    private record Note(long atMs, String who, String format, List<Object> arguments) {}

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::atMs).thenComparingLong(Event::sequence));
    private final List<Note> notes = new ArrayList<>();
    private final SplittableRandom random;
    private long nowMs = START_MS;
    private long sequence;
    private boolean stopped;

    public Timeline(long seed) {
        this.random = new SplittableRandom(seed);
    }

    public long nowMs() {
        return nowMs;
    }

    public void after(long delayMs, Runnable action) {
        events.add(new Event(nowMs + delayMs, sequence++, action));
    }

    public void every(long periodMs, Runnable action) {
        after(periodMs, () -> {
            every(periodMs, action);
            action.run();
        });
    }

    /** May return later than asked, if one of the events stalls. */
    public void runFor(long durationMs) {
        long endMs = nowMs + durationMs;
        while (!stopped && !events.isEmpty() && events.element().atMs() <= endMs) {
            Event next = events.remove();
            nowMs = Math.max(nowMs, next.atMs());
            next.action().run();
        }
        nowMs = Math.max(nowMs, endMs);
    }

    /** No further event runs, and the trace ends here. */
    public void stop() {
        stopped = true;
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Both bounds are inclusive. */
    public int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    public boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    public <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    public UUID uuid() {
        return new UUID(random.nextLong(), random.nextLong());
    }

    /** The arguments are formatted only if the trace is read, so they must not change. */
    public void note(String who, String what, Object... arguments) {
        if (!stopped) {
            notes.add(new Note(nowMs, who, what, Arrays.asList(arguments)));
        }
    }

    public List<String> trace() {
        return notes.stream()
                .map(note -> "%6d ms  %-6s %s"
                        .formatted(
                                note.atMs() - START_MS,
                                note.who(),
                                note.format().formatted(note.arguments().toArray())))
                .toList();
    }
}
