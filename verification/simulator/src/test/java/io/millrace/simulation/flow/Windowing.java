package io.millrace.simulation.flow;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * Sums each key's values by window. A result's key names its window.
 *
 * @param sizeMs for sessions, the gap
 */
record Windowing(Flow input, Shape shape, long sizeMs, long graceMs, Emit emit) implements Flow {
    enum Shape {
        TUMBLING,
        HOPPING,
        SLIDING,
        SESSION
    }

    enum Emit {
        ON_CLOSE,
        SUPPRESSED,
        /** Only the last update of each window is certain, so nothing can follow this. */
        UPDATES
    }

    /** Both ends are inclusive. */
    private record Span(long firstMs, long lastMs) {}

    @Override
    public KStream<String, String> build(StreamsBuilder builder) {
        KGroupedStream<String, String> groups =
                input.build(builder).groupByKey(Grouped.with(Serdes.String(), Serdes.String()));
        EmitStrategy when = emit == Emit.ON_CLOSE ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
        Duration size = Duration.ofMillis(sizeMs);
        Duration grace = Duration.ofMillis(graceMs);
        KTable<Windowed<String>, String> sums = switch (shape) {
            case TUMBLING, HOPPING ->
                groups.windowedBy(TimeWindows.ofSizeAndGrace(size, grace).advanceBy(Duration.ofMillis(advanceMs())))
                        .emitStrategy(when)
                        .reduce(Item::sum);
            case SLIDING ->
                groups.windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(size, grace))
                        .emitStrategy(when)
                        .reduce(Item::sum);
            case SESSION ->
                groups.windowedBy(SessionWindows.ofInactivityGapAndGrace(size, grace))
                        .emitStrategy(when)
                        .reduce(Item::sum);
        };
        if (emit == Emit.SUPPRESSED) {
            sums = sums.suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()));
        }
        long endIsExclusive = shape == Shape.TUMBLING || shape == Shape.HOPPING ? 1 : 0;
        return sums.toStream((key, sum) ->
                label(key.key(), new Span(key.window().start(), key.window().end() - endIsExclusive)));
    }

    @Override
    public List<Item> compute(Batch batch) {
        List<Item> all = input.compute(batch);
        ToLongFunction<String> timeMs = batch.timeAfter(all);
        List<Item> results = new ArrayList<>();
        all.stream()
                .collect(Collectors.groupingBy(Item::key, TreeMap::new, Collectors.toList()))
                .forEach((key, items) -> spansOf(
                                items.stream().map(Item::timestampMs).sorted().toList())
                        .stream()
                        .filter(span -> !waits() || openUntilMs(span) < timeMs.applyAsLong(key))
                        .forEach(span -> items.stream()
                                .filter(item ->
                                        span.firstMs() <= item.timestampMs() && item.timestampMs() <= span.lastMs())
                                .reduce((one, other) -> new Item(
                                        key,
                                        Item.sum(one.value(), other.value()),
                                        Math.max(one.timestampMs(), other.timestampMs())))
                                .ifPresent(sum ->
                                        results.add(new Item(label(key, span), sum.value(), sum.timestampMs())))));
        return results;
    }

    /** Some may be empty. */
    private Set<Span> spansOf(List<Long> risingMs) {
        Set<Span> spans = new LinkedHashSet<>();
        Span session = null;
        for (long atMs : risingMs) {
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

    private long advanceMs() {
        return shape == Shape.HOPPING ? sizeMs / 2 : sizeMs;
    }

    private long openUntilMs(Span span) {
        return span.lastMs() + graceMs + (shape == Shape.SESSION ? sizeMs : 0);
    }

    private static String label(String key, Span span) {
        return key + "@" + Input.shown(span.firstMs()) + ".." + Input.shown(span.lastMs());
    }

    @Override
    public List<Flow> inputs() {
        return List.of(input);
    }

    /** Results leave in the order in which their windows end, each with the highest timestamp in it. */
    @Override
    public long disorderMs() {
        return sizeMs + graceMs;
    }

    @Override
    public boolean waits() {
        return emit != Emit.UPDATES;
    }

    @Override
    public String kind() {
        return "Windowing " + shape + " " + emit;
    }
}
