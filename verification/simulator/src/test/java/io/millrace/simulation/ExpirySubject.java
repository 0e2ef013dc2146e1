package io.millrace.simulation;

import io.millrace.api.Expiry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.state.KeyValueStore;

/** A table whose rows expire. Its tombstones are the results, and a regrouped sum must follow them. */
final class ExpirySubject implements Subject {
    private static final String GONE = "gone";
    private static final String SUMS = "sums";
    private static final Duration AGE = Duration.ofMillis(1_500);

    private final boolean hop;
    private final boolean byWallClock;
    private final boolean aggregates;
    private World world;

    ExpirySubject(boolean hop, boolean byWallClock, boolean aggregates) {
        this.hop = hop;
        this.byWallClock = byWallClock;
        this.aggregates = aggregates;
    }

    private static String groupOf(String value) {
        return "g" + Subject.numberOf(value) % 2;
    }

    @Override
    public KStream<String, String> addBelow(KStream<String, String> input) {
        Materialized<String, String, KeyValueStore<Bytes, byte[]>> store = Materialized.as("rows");
        KTable<String, String> table = aggregates
                ? input.groupByKey().aggregate(() -> null, (key, value, row) -> rowOf(value), store)
                : input.mapValues(ExpirySubject::rowOf).toTable(store);
        KTable<String, String> live = byWallClock
                ? Expiry.afterWallClock(table, AGE, Named.as("stale"))
                : Expiry.after(table, AGE, Named.as("stale"));
        live.groupBy((key, value) -> KeyValue.pair(groupOf(value), value), Grouped.as("regrouped"))
                .aggregate(
                        () -> "0",
                        (group, value, sum) -> Integer.toString(Integer.parseInt(sum) + Subject.numberOf(value)),
                        (group, value, sum) -> Integer.toString(Integer.parseInt(sum) - Subject.numberOf(value)),
                        Materialized.as("totals"))
                .toStream()
                .to(SUMS);
        return live.toStream().filter((key, value) -> value == null).mapValues(value -> GONE);
    }

    private static String rowOf(String value) {
        return Subject.deletes(value) ? null : value;
    }

    @Override
    public void begin(World running) {
        world = running;
        world.cluster.createTopic(SUMS, world.setup.partitions(), Map.of());
    }

    /** A cache swallows a tombstone that an update follows, and one for a row that it never let out. */
    private boolean isCached() {
        return !world.setup.settings().get("statestore.cache.max.bytes").equals(0);
    }

    @Override
    public List<Outcome> owed(List<Event> sent, long reachedMs) {
        if (isCached()) {
            return List.of();
        }
        return Gaps.of(sent, AGE.toMillis(), GONE, hop || byWallClock ? Gaps.LAST : Gaps.ALL).stream()
                .map(gap -> byWallClock ? new Outcome(gap.key(), GONE, ANY_TIME) : gap)
                .filter(gap -> gap.timestampMs() <= reachedMs)
                .toList();
    }

    @Override
    public List<Outcome> allowed(List<Event> sent) {
        List<Outcome> allowed = new ArrayList<>();
        if (byWallClock) {
            sent.forEach(event -> allowed.add(new Outcome(event.key(), GONE, ANY_TIME)));
            return allowed;
        }
        sent.stream()
                .filter(event -> Subject.deletes(event.value()))
                .forEach(event -> allowed.add(new Outcome(event.key(), GONE, event.timestampMs())));
        if (isCached() || hop) {
            allowed.addAll(Gaps.of(sent, AGE.toMillis(), GONE, isCached() ? Gaps.ALL : Gaps.BETWEEN));
        }
        return allowed;
    }

    private Map<String, String> rowsAt(long reachedMs, List<Event> sent) {
        // Outside a transaction, a former owner can repeat old records after its successor's last.
        List<Event> arrived = hop && !world.setup.hasExactState()
                ? world.oracle.committed(Workload.APPLICATION + "-above-repartition")
                : sent;
        Map<String, String> rows = new HashMap<>();
        Map<String, Long> updatedMs = new HashMap<>();
        for (Event event : arrived) {
            rows.compute(event.key(), (key, old) -> rowOf(event.value()));
            updatedMs.merge(event.key(), event.timestampMs(), Math::max);
            updatedMs.keySet().retainAll(rows.keySet());
        }
        rows.keySet().removeIf(key -> OperatorFeed.isCloser(key) || updatedMs.get(key) + AGE.toMillis() <= reachedMs);
        return rows;
    }

    @Override
    public Optional<String> outstanding(List<Event> sent, long reachedMs, List<Event> results) {
        if (reachedMs < 0 && !byWallClock) {
            return Optional.empty();
        }
        Map<String, String> rows = byWallClock ? Map.of() : rowsAt(reachedMs, sent);
        Map<String, String> logged =
                Expectation.latest(world.oracle.committed(Workload.APPLICATION + "-rows-changelog"));
        logged.keySet().removeIf(OperatorFeed::isCloser);
        if (!logged.equals(rows)) {
            return Optional.of("wrong rows: the changelog has %s, and not %s".formatted(logged, rows));
        }
        Map<String, String> sums = Expectation.latest(world.oracle.committed(SUMS));
        for (String group : List.of("g0", "g1")) {
            int sum = rows.values().stream()
                    .filter(value -> groupOf(value).equals(group))
                    .mapToInt(Subject::numberOf)
                    .sum();
            // A former owner's output can come after its successor's.
            String found = world.setup.exactlyOnce()
                    ? sums.get(group)
                    : Expectation.latest(world.oracle.committed(Workload.APPLICATION + "-totals-changelog"))
                            .get(group);
            if (world.setup.hasExactState() && sum != (found == null ? 0 : Integer.parseInt(found))) {
                return Optional.of("wrong sum: %s has %s, and not %d".formatted(group, found, sum));
            }
        }
        return Optional.empty();
    }

    @Override
    public String toString() {
        return "expiry of %s by %s"
                .formatted(aggregates ? "an aggregate" : "a table", byWallClock ? "the wall clock" : "event time");
    }
}
