package io.millrace.simulation.flow;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One look at a run whose input has all been sent. It goes down the flow, and holds each operator's results against
 * what was due to reach it. Where no record may be late, that adds up to the batch computation of the whole input.
 */
public final class Audit {
    /** Marks a breach of the law that Millrace counts whatever Kafka Streams counts. */
    public static final String PEER_COUNTS = "which Kafka Streams counts";

    /** Marks a breach of the law that nothing holds time back without a bound. */
    public static final String HELD_BACK = "holds back";

    private final Input input;
    private final Taps taps;
    private final boolean exactCounts;
    private final Excuses excuses;
    private final List<String> wrong = new ArrayList<>();
    private final List<String> missing = new ArrayList<>();
    private final List<Item> results;
    private final IdentityHashMap<Flow, List<Item>> computed = new IdentityHashMap<>();
    private final IdentityHashMap<Flow, List<Item>> beforeReplay;

    /**
     * What the faults and settings of a run excuse.
     *
     * @param repeats whether a record may reach an operator more than once
     * @param mixedKeys those of which a task may have gone on with windows of two moments
     * @param staleKeys the first letters of those of which a task may have gone on with a former owner's rows
     * @param lostClocks whether clocks may have started again without the records that had moved them
     * @param optimized whether a repartition may have moved above a processor
     */
    public record Excuses(
            boolean repeats, Set<String> mixedKeys, Set<Character> staleKeys, boolean lostClocks, boolean optimized) {
        boolean isStale(String key) {
            return staleKeys.contains(key.charAt(0));
        }
    }

    /** @param beforeReplay the last audit before the input was rewound, if it was */
    public Audit(Input input, Taps taps, Excuses excuses, Optional<Audit> beforeReplay) {
        this.beforeReplay = beforeReplay.map(audit -> audit.computed).orElseGet(IdentityHashMap::new);
        this.input = input;
        this.taps = taps;
        this.excuses = excuses;
        this.exactCounts = !excuses.repeats() && beforeReplay.isEmpty() && !mayCloseEarly();
        this.results = input.flow().compute(this);
    }

    /** What the output must and may hold. */
    public List<Item> results() {
        return results;
    }

    /** The first error that waiting cannot mend. */
    public Optional<String> wrong() {
        return wrong.stream().findFirst();
    }

    public Optional<String> missing() {
        return missing.stream().findFirst();
    }

    void wrong(Flow operator, String what) {
        wrong.add("wrong results: %s %s".formatted(operator.kind(), what));
    }

    void missing(Flow operator, String what) {
        missing.add("missing results: %s %s".formatted(operator.kind(), what));
    }

    /**
     * Whether a record from the future may be taken for one that flushes a test. Windows then close, and open again
     * for the next record of the present.
     */
    public boolean mayCloseEarly() {
        return input.has(Input.Trouble.FUTURE_CLOCK);
    }

    boolean hasComeAgain(Flow operator, Item item) {
        return excuses.repeats() && Collections.frequency(arrivalsAt(operator), row(item)) > 1;
    }

    public Excuses excuses() {
        return excuses;
    }

    Input input() {
        return input;
    }

    /** What an operator gets of a stream. In a replay, its stores may also have what it got the first time. */
    List<Item> itemsOf(Flow stream) {
        List<Item> items = new ArrayList<>(stream.compute(this));
        computed.put(stream, items);
        List<Item> again = items.stream().map(this::stale).toList();
        beforeReplay.getOrDefault(stream, List.of()).stream()
                .map(this::stale)
                .filter(item -> !again.contains(item))
                .forEach(items::add);
        return items;
    }

    private Item stale(Item item) {
        return new Item(
                item.key(),
                row(item).value(),
                item.timestampMs(),
                Item.Delay.BEYOND_GRACE,
                Item.Certainty.POSSIBLE,
                item.held());
    }

    List<Item> sentTo(String topic) {
        return Stream.concat(input.tables().stream(), input.records().stream())
                .filter(entry -> entry.topic().equals(topic)
                        && !Item.isCloser(entry.item().value()))
                .map(Input.Entry::item)
                .toList();
    }

    List<Row> arrivalsAt(Flow operator) {
        return taps.arrivalsAt(operator).stream()
                .map(row -> row(row.key(), row.value()))
                .toList();
    }

    /** The highest timestamp that any input had been sent by each of those arrivals. */
    List<Long> sentByArrivalsAt(Flow operator) {
        return taps.arrivalTimesAt(operator).stream().map(input::highestSentMs).toList();
    }

    Set<Row> resultsOf(Flow operator) {
        return taps.resultsOf(operator).stream()
                .filter(row -> !Item.isCloser(row.value()))
                .map(row -> row(row.key(), row.value()))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    public Row row(Item item) {
        return row(item.key(), item.value());
    }

    public Row row(String key, String value) {
        return new Row(key, exactCounts ? value : Item.withoutRepeats(value));
    }

    /** Whether some values together have all the input records that others have. */
    boolean covers(Stream<String> values, Stream<String> others) {
        Map<String, Long> counts = Item.countsOf(values);
        return Item.countsOf(others).entrySet().stream()
                .allMatch(other -> counts.getOrDefault(other.getKey(), 0L) >= (exactCounts ? other.getValue() : 1));
    }
}
