package io.millrace.simulation.flow;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.ValueJoiner;

record Join(Flow left, Flow right, Type type, long withinMs, long graceMs) implements Flow {
    enum Type {
        INNER,
        LEFT,
        OUTER
    }

    @Override
    public KStream<String, String> build(StreamsBuilder builder) {
        KStream<String, String> lefts = left.build(builder);
        KStream<String, String> rights = right.build(builder);
        JoinWindows windows =
                JoinWindows.ofTimeDifferenceAndGrace(Duration.ofMillis(withinMs), Duration.ofMillis(graceMs));
        ValueJoiner<String, String, String> sum = Item::sum;
        return switch (type) {
            case INNER -> lefts.join(rights, sum, windows);
            case LEFT -> lefts.leftJoin(rights, sum, windows);
            case OUTER -> lefts.outerJoin(rights, sum, windows);
        };
    }

    @Override
    public List<Item> compute(Batch batch) {
        List<Item> lefts = left.compute(batch);
        List<Item> rights = right.compute(batch);
        List<Item> results = new ArrayList<>();
        for (Item one : lefts) {
            rights.stream()
                    .filter(other -> match(one, other))
                    .forEach(other -> results.add(new Item(
                            one.key(),
                            Item.sum(one.value(), other.value()),
                            Math.max(one.timestampMs(), other.timestampMs()))));
        }
        ToLongFunction<String> timeMs =
                batch.timeAfter(Stream.concat(lefts.stream(), rights.stream()).toList());
        if (type != Type.INNER) {
            results.addAll(unmatched(lefts, rights, timeMs));
        }
        if (type == Type.OUTER) {
            results.addAll(unmatched(rights, lefts, timeMs));
        }
        return results;
    }

    private List<Item> unmatched(List<Item> items, List<Item> others, ToLongFunction<String> timeMs) {
        return items.stream()
                .filter(item -> others.stream().noneMatch(other -> match(item, other)))
                .filter(item -> item.timestampMs() + withinMs + graceMs < timeMs.applyAsLong(item.key()))
                .toList();
    }

    private boolean match(Item one, Item other) {
        return one.key().equals(other.key()) && Math.abs(one.timestampMs() - other.timestampMs()) <= withinMs;
    }

    @Override
    public List<Flow> inputs() {
        return List.of(left, right);
    }

    @Override
    public long disorderMs() {
        return waits() ? withinMs + graceMs + 1 : Flow.super.disorderMs();
    }

    @Override
    public boolean waits() {
        return type != Type.INNER;
    }

    @Override
    public String kind() {
        return "Join " + type;
    }
}
