package io.millrace.task;

import io.millrace.time.EventClock;
import java.util.ArrayList;
import java.util.List;

/** Knows which operators wait for their clocks. */
final class Timekeeper {
    private record Waiter(String node, EventClock clock, long holdMs, Runnable action) {}

    private final List<Waiter> waiters = new ArrayList<>();

    void onAdvance(String node, EventClock clock, long holdMs, Runnable action) {
        waiters.add(new Waiter(node, clock, holdMs, action));
    }
}
