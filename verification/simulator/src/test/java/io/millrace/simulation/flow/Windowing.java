package io.millrace.simulation.flow;

import io.millrace.simulation.flow.Item.Delay;
import io.millrace.simulation.flow.Windows.Shape;
import io.millrace.simulation.flow.Windows.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.CogroupedKStream;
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
 * @param inputs several make a cogroup
 */
record Windowing(List<Flow> inputs, Windows windows, Emit emit) implements Flow {
    enum Emit {
        ON_CLOSE,
        SUPPRESSED,
        /** Only the last update of each window is certain, so nothing can follow this. */
        UPDATES,
        /** By a {@link WindowProcessor}. */
        PUNCTUATED
    }

    @Override
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        List<KStream<String, String>> streams = inputs.stream()
                .map(input -> taps.into(this, input.build(builder, taps)))
                .toList();
        String name = "sums" + Item.hash(toString());
        if (emit == Emit.PUNCTUATED) {
            return taps.outOf(this, WindowProcessor.addTo(builder, streams.get(0), windows, name));
        }
        List<KGroupedStream<String, String>> groups = IntStream.range(0, streams.size())
                .mapToObj(index -> streams.get(index)
                        .groupByKey(Grouped.with(
                                streams.size() > 1 ? name + "-" + index : null, Serdes.String(), Serdes.String())))
                .toList();
        KTable<Windowed<String>, String> sums = groups.size() == 1 ? reduce(groups.get(0)) : cogroup(groups);
        if (emit == Emit.SUPPRESSED) {
            sums = sums.suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()));
        }
        long endIsExclusive = windows.shape() == Shape.TUMBLING || windows.shape() == Shape.HOPPING ? 1 : 0;
        return taps.outOf(
                this,
                sums.toStream((key, sum) ->
                        new Span(key.window().start(), key.window().end() - endIsExclusive).label(key.key())));
    }

    private KTable<Windowed<String>, String> reduce(KGroupedStream<String, String> groups) {
        EmitStrategy when = emit == Emit.ON_CLOSE ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
        return switch (windows.shape()) {
            case TUMBLING, HOPPING ->
                groups.windowedBy(fixed()).emitStrategy(when).reduce(Item::sum);
            case SLIDING -> groups.windowedBy(sliding()).emitStrategy(when).reduce(Item::sum);
            case SESSION -> groups.windowedBy(sessions()).emitStrategy(when).reduce(Item::sum);
        };
    }

    private KTable<Windowed<String>, String> cogroup(List<KGroupedStream<String, String>> groups) {
        Aggregator<String, String, String> add = (key, value, sum) -> Item.sum(value, sum);
        CogroupedKStream<String, String> all = groups.get(0).cogroup(add);
        for (KGroupedStream<String, String> group : groups.subList(1, groups.size())) {
            all = all.cogroup(group, add);
        }
        return switch (windows.shape()) {
            case TUMBLING, HOPPING -> all.windowedBy(fixed()).aggregate(() -> "");
            case SLIDING -> all.windowedBy(sliding()).aggregate(() -> "");
            case SESSION -> all.windowedBy(sessions()).aggregate(() -> "", add::apply);
        };
    }

    private TimeWindows fixed() {
        return TimeWindows.ofSizeAndGrace(size(), grace()).advanceBy(Duration.ofMillis(windows.advanceMs()));
    }

    private SlidingWindows sliding() {
        return SlidingWindows.ofTimeDifferenceAndGrace(size(), grace());
    }

    private SessionWindows sessions() {
        return SessionWindows.ofInactivityGapAndGrace(size(), grace());
    }

    private Duration size() {
        return Duration.ofMillis(windows.sizeMs());
    }

    private Duration grace() {
        return Duration.ofMillis(windows.graceMs());
    }

    @Override
    public List<Item> compute(Audit audit) {
        List<Item> all =
                inputs.stream().flatMap(input -> audit.itemsOf(input).stream()).toList();
        PeerClock clock = new PeerClock(this, all, audit);
        Map<String, List<Item>> items = all.stream().collect(Collectors.groupingBy(Item::key));
        Map<String, List<Row>> seen =
                audit.resultsOf(this).stream().collect(Collectors.groupingBy(row -> Span.keyIn(row.key())));
        List<Item> results = new ArrayList<>();
        Stream.concat(items.keySet().stream(), seen.keySet().stream())
                .distinct()
                .sorted()
                .forEach(key ->
                        results.addAll(new WindowAudit(this, key, items.getOrDefault(key, List.of()), clock, audit)
                                .judge(seen.getOrDefault(key, List.of()))));
        // Nothing can know what a user's processor holds.
        return results.stream()
                .map(item -> emit == Emit.PUNCTUATED ? item.at(item.timestampMs(), Delay.BEYOND_GRACE) : item)
                .map(Item::released)
                .toList();
    }

    @Override
    public long holdsMs() {
        return emit == Emit.UPDATES ? 0 : 2 * windows.sizeMs() + windows.graceMs();
    }

    @Override
    public boolean goesByStreamTime() {
        return emit == Emit.PUNCTUATED;
    }

    @Override
    public boolean isRekeyed() {
        return true;
    }

    @Override
    public String kind() {
        return (inputs.size() > 1 ? "Cogroup " : "Windowing ") + windows.shape() + " " + emit;
    }
}
