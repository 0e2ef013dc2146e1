package io.millrace.dsl;

import static java.util.Objects.requireNonNull;

import io.millrace.operator.Fold;
import io.millrace.operator.StreamOperators;
import io.millrace.operator.TableOutput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.CogroupedKStream;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindowedCogroupedKStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindowedCogroupedKStream;
import org.apache.kafka.streams.kstream.Window;
import org.apache.kafka.streams.kstream.Windows;
import org.apache.kafka.streams.state.KeyValueStore;

/** Several grouped streams that are aggregated into one store, each by a node of its own. */
final class Cogroup<K, A> implements CogroupedKStream<K, A> {
    private static final String AGGREGATE = "COGROUPKSTREAM-AGGREGATE-";

    private record Input<K, V, A>(GroupedStream<K, V> stream, Aggregator<? super K, ? super V, A> aggregator) {
        Fold<K, V, A> fold(Initializer<A> initializer) {
            return new Fold<>(initializer, aggregator);
        }
    }

    private final Dsl dsl;
    private final Map<GroupedStream<K, ?>, Input<K, ?, A>> inputs = new LinkedHashMap<>();
    private final Map<GroupedStream<K, ?>, DslNode> parents = new HashMap<>();

    Cogroup(Dsl dsl) {
        this.dsl = dsl;
    }

    @Override
    public <V> CogroupedKStream<K, A> cogroup(
            KGroupedStream<K, V> groupedStream, Aggregator<? super K, ? super V, A> aggregator) {
        GroupedStream<K, V> stream =
                (GroupedStream<K, V>) requireNonNull(groupedStream, "groupedStream must not be null");
        inputs.put(stream, new Input<>(stream, requireNonNull(aggregator, "aggregator must not be null")));
        return this;
    }

    @Override
    public KTable<K, A> aggregate(
            Initializer<A> initializer, Named named, Materialized<K, A, KeyValueStore<Bytes, byte[]>> materialized) {
        return aggregated(Windowing.none(), initializer, named, materialized);
    }

    @Override
    public <W extends Window> TimeWindowedCogroupedKStream<K, A> windowedBy(Windows<W> windows) {
        requireNonNull(windows, "windows must not be null");
        return (initializer, named, materialized) -> aggregated(
                new FixedWindowing<>(windows, EmitStrategy.onWindowUpdate()), initializer, named, materialized);
    }

    @Override
    public TimeWindowedCogroupedKStream<K, A> windowedBy(SlidingWindows windows) {
        requireNonNull(windows, "slidingWindows must not be null");
        return (initializer, named, materialized) -> aggregated(
                new SlidingWindowing<>(windows, EmitStrategy.onWindowUpdate()), initializer, named, materialized);
    }

    @Override
    public SessionWindowedCogroupedKStream<K, A> windowedBy(SessionWindows windows) {
        requireNonNull(windows, "sessionWindows must not be null");
        return (initializer, merger, named, materialized) -> aggregated(
                new SessionWindowing<K, A>(
                        windows,
                        requireNonNull(merger, "sessionMerger must not be null"),
                        EmitStrategy.onWindowUpdate()),
                initializer,
                named,
                materialized);
    }

    private <R> KTable<R, A> aggregated(
            Windowing<K, R, A> windowing, Initializer<A> initializer, Named named, Materialized<K, A, ?> materialized) {
        requireNonNull(initializer, "initializer must not be null");
        String given = Names.of(named);
        Materialization<K, A, ?> options = new Materialization<>(dsl, materialized).orNamed(AGGREGATE);
        DslStore store = windowing.store(options);
        // A second aggregation takes the numbers again, but reads the topics of the first.
        for (GroupedStream<K, ?> stream : inputs.keySet()) {
            DslNode parent = stream.partitionedFor(options, new AutomaticRepartitions(dsl));
            DslNode earlier = parents.putIfAbsent(stream, parent);
            if (earlier != null && !earlier.equals(parent)) {
                dsl.remove(parent, List.of());
            }
        }
        dsl.copartition(parents.values());
        TableOutput output = new TableOutput(store.name());
        List<DslNode> nodes = new ArrayList<>();
        for (Input<K, ?, A> input : inputs.values()) {
            String name = dsl.names.node(given, "-cogroup-agg-" + nodes.size(), AGGREGATE);
            // Each input has its own clock, so that one that runs ahead does not make the others' records late.
            String clock = nodes.isEmpty() ? store.name() : store.name() + "/" + nodes.size();
            DslNode parent = requireNonNull(parents.get(input.stream()));
            nodes.add(
                    dsl.operator(name, List.of(parent), windowing.timedOperator(input.fold(initializer), output, clock))
                            .bringing(store));
        }
        DslNode merge = dsl.operator(
                dsl.names.node(given, "-cogroup-merge", "COGROUPKSTREAM-MERGE-"), nodes, StreamOperators.passThrough());
        return windowing.table(dsl, merge, options, store, output);
    }
}
