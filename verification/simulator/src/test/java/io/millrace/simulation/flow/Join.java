package io.millrace.simulation.flow;

import io.millrace.simulation.flow.Item.Certainty;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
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
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        KStream<String, String> lefts = taps.into(this, left.build(builder, taps));
        KStream<String, String> rights = taps.into(this, right.build(builder, taps));
        JoinWindows windows =
                JoinWindows.ofTimeDifferenceAndGrace(Duration.ofMillis(withinMs), Duration.ofMillis(graceMs));
        ValueJoiner<String, String, String> sum = Item::sum;
        return taps.outOf(
                this,
                switch (type) {
                    case INNER -> lefts.join(rights, sum, windows);
                    case LEFT -> lefts.leftJoin(rights, sum, windows);
                    case OUTER -> lefts.outerJoin(rights, sum, windows);
                });
    }

    @Override
    public List<Item> compute(Audit audit) {
        List<Item> lefts = audit.itemsOf(left);
        List<Item> rights = audit.itemsOf(right);
        PeerClock clock = new PeerClock(
                this, Stream.concat(lefts.stream(), rights.stream()).toList(), audit);
        List<Item> results = new ArrayList<>();
        for (Item one : lefts) {
            for (Item other : rights) {
                if (match(one, other)) {
                    boolean sure = isInTime(one, clock) && isInTime(other, clock);
                    results.add(Item.of(
                            one.key(),
                            Item.sum(one.value(), other.value()),
                            List.of(one, other),
                            sure ? Certainty.SURE : Certainty.POSSIBLE));
                }
            }
        }
        Set<Row> seen = audit.resultsOf(this);
        results.stream()
                .filter(pair -> pair.isSure() && !seen.contains(audit.row(pair)))
                .forEach(pair -> audit.missing(this, "has lost the pair " + pair));
        if (type != Type.INNER) {
            results.addAll(unmatched(lefts, rights, clock, audit));
        }
        if (type == Type.OUTER) {
            results.addAll(unmatched(rights, lefts, clock, audit));
        }
        Set<Row> allowed = results.stream().map(audit::row).collect(Collectors.toSet());
        seen.stream().filter(row -> !allowed.contains(row)).forEach(row -> audit.wrong(this, "must not give " + row));
        results.removeIf(result -> !seen.contains(audit.row(result)));
        return results;
    }

    private List<Item> unmatched(List<Item> items, List<Item> others, PeerClock clock, Audit audit) {
        Set<Row> seen = audit.resultsOf(this);
        List<Item> results = new ArrayList<>();
        for (Item item : items) {
            List<Item> partners =
                    others.stream().filter(other -> match(item, other)).toList();
            if (isInTime(item, clock) && partners.isEmpty()) {
                results.add(item);
                if (clock.hasPassed(item.key(), item.timestampMs() + withinMs + graceMs)
                        && !seen.contains(audit.row(item))) {
                    audit.missing(this, Audit.HELD_BACK + " the unmatched " + item);
                }
            } else if (audit.mayCloseEarly()
                    || !isInTime(item, clock)
                    || (audit.hasComeAgain(this, item) && !clock.counts(item, item.timestampMs() + graceMs))
                    || partners.stream().noneMatch(other -> isInTime(other, clock))) {
                results.add(Item.of(item.key(), item.value(), List.of(item), Certainty.POSSIBLE));
            }
        }
        return results.stream().map(Item::released).toList();
    }

    private boolean isInTime(Item item, PeerClock clock) {
        return clock.mustCount(item, item.timestampMs() + graceMs);
    }

    private boolean match(Item one, Item other) {
        return one.key().equals(other.key()) && Math.abs(one.timestampMs() - other.timestampMs()) <= withinMs;
    }

    @Override
    public List<Flow> inputs() {
        return List.of(left, right);
    }

    @Override
    public long holdsMs() {
        return type == Type.INNER ? 0 : withinMs + graceMs + 1;
    }

    @Override
    public boolean isRekeyed() {
        return false;
    }

    @Override
    public String kind() {
        return "Join " + type;
    }
}
