package io.millrace.simulation.flow;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Which windows there are, and when they close.
 *
 * @param sizeMs for sessions, the gap
 */
record Windows(Shape shape, long sizeMs, long graceMs) {
    enum Shape {
        TUMBLING,
        HOPPING,
        SLIDING,
        SESSION
    }

    /** Both ends are inclusive. */
    record Span(long firstMs, long lastMs) {
        boolean holds(Item item) {
            return firstMs <= item.timestampMs() && item.timestampMs() <= lastMs;
        }

        boolean overlaps(Span other) {
            return firstMs <= other.lastMs && other.firstMs <= lastMs;
        }

        /** The key of a result. */
        String label(String key) {
            return key + "@" + Input.shown(firstMs) + ".." + Input.shown(lastMs);
        }

        static Span in(String label) {
            int dots = label.lastIndexOf("..");
            return new Span(
                    Long.parseLong(label, label.indexOf('@') + 1, dots, 10) - Input.shown(0),
                    Long.parseLong(label, dots + 2, label.length(), 10) - Input.shown(0));
        }

        static String keyIn(String label) {
            return label.substring(0, label.indexOf('@'));
        }
    }

    /** Some may be empty. */
    Set<Span> spansOf(List<Item> items) {
        Set<Span> spans = new LinkedHashSet<>();
        Span session = null;
        for (long atMs : items.stream().map(Item::timestampMs).sorted().toList()) {
            switch (shape) {
                case TUMBLING, HOPPING -> {
                    for (long fromMs = atMs - atMs % advanceMs(); fromMs + sizeMs > atMs; fromMs -= advanceMs()) {
                        spans.add(new Span(fromMs, fromMs + sizeMs - 1));
                    }
                }
                case SLIDING -> {
                    spans.add(new Span(atMs - sizeMs, atMs));
                    spans.add(new Span(atMs + 1, atMs + 1 + sizeMs));
                }
                case SESSION -> {
                    boolean goesOn = session != null && atMs - session.lastMs() <= sizeMs;
                    if (goesOn) {
                        spans.remove(session);
                    }
                    session = new Span(goesOn ? session.firstMs() : atMs, atMs);
                    spans.add(session);
                }
            }
        }
        return spans;
    }

    long advanceMs() {
        return shape == Shape.HOPPING ? sizeMs / 2 : sizeMs;
    }

    long openUntilMs(Span span) {
        return span.lastMs() + graceMs + (shape == Shape.SESSION ? sizeMs : 0);
    }
}
