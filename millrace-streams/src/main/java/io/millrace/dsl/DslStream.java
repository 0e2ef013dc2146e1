package io.millrace.dsl;

import static java.util.Objects.requireNonNull;

import io.millrace.compat.OldSteps;
import io.millrace.dsl.DslNode.Trait;
import io.millrace.node.OperatorFactory;
import io.millrace.node.UserProcessors;
import io.millrace.operator.StreamOperators;
import io.millrace.operator.join.JoinKind;
import io.millrace.operator.timer.KeyedTimers;
import io.millrace.plan.Composite;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.BranchedKStream;
import org.apache.kafka.streams.kstream.ForeachAction;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Printed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.apache.kafka.streams.kstream.ValueJoinerWithStreamAndMappedKey;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A stream: the step that produces it, and what is known about its records. A null serde stands for the default. */
final class DslStream<K, V> implements KStream<K, V>, OldSteps<K, V> {
    static final String FILTER = "KSTREAM-FILTER-";
    static final String MERGE = "KSTREAM-MERGE-";
    private static final String KEY_SELECT = "KSTREAM-KEY-SELECT-";
    private static final String TO_TABLE = "KSTREAM-TOTABLE-";

    final Dsl dsl;
    final DslNode node;
    final @Nullable Serde<K> keySerde;
    final @Nullable Serde<V> valueSerde;
    /** Whether keys may have changed since the last topic, so that equal keys may be in different tasks. */
    final boolean rekeyed;

    private final AutomaticRepartitions repartitions;
    private @Nullable DslNode lastJoinRepartition;

    DslStream(Dsl dsl, DslNode node, @Nullable Serde<K> keySerde, @Nullable Serde<V> valueSerde, boolean rekeyed) {
        this.dsl = dsl;
        this.node = node;
        this.keySerde = keySerde;
        this.valueSerde = valueSerde;
        this.rekeyed = rekeyed;
        this.repartitions = new AutomaticRepartitions(dsl);
    }

    static <K, V> DslStream<K, V> of(KStream<K, V> stream) {
        return (DslStream<K, V>) requireNonNull(stream, "otherStream must not be null");
    }

    /**
     * This stream with equal keys in one task: itself, or else what comes back from an automatic repartition.
     *
     * @param base what the topic is named after; null to share the topic of an earlier join, or else use this stream's name
     * @param keys null to inherit this stream's serde, and likewise {@code values}
     */
    DslStream<K, V> partitionedByKey(@Nullable String base, @Nullable Serde<K> keys, @Nullable Serde<V> values) {
        if (!rekeyed) {
            return this;
        }
        Serde<K> topicKeys = keys == null ? keySerde : keys;
        Serde<V> topicValues = values == null ? valueSerde : values;
        if (base == null && lastJoinRepartition != null) {
            Repartition.skipNumbers(dsl.names);
        } else {
            lastJoinRepartition =
                    repartitions.below(node, base == null ? node.name : base, base != null, topicKeys, topicValues);
        }
        return new DslStream<>(dsl, lastJoinRepartition, topicKeys, topicValues, false);
    }

    /** The same kind of records, from a step further down. */
    DslStream<K, V> from(DslNode below) {
        return new DslStream<>(dsl, below.with(Trait.PASSES_ON), keySerde, valueSerde, rekeyed);
    }

    private DslNode then(Named named, String prefix, OperatorFactory<K, V, ?, ?> factory) {
        return dsl.operator(dsl.names.node(named, prefix), List.of(node), factory);
    }

    private DslNode thenKeepingKeys(Named named, String prefix, OperatorFactory<K, V, K, ?> factory) {
        return dsl.fixedKeyOperator(dsl.names.node(named, prefix), node, factory);
    }

    private <VOut> KStream<K, VOut> withNewValues(DslNode below) {
        return new DslStream<>(dsl, below, keySerde, null, rekeyed);
    }

    private <KOut, VOut> DslStream<KOut, VOut> withNewKeys(DslNode below, @Nullable Serde<VOut> values) {
        return new DslStream<>(dsl, below.with(Trait.REKEYS), null, values, true);
    }

    @Override
    public KStream<K, V> filter(Predicate<? super K, ? super V> predicate, Named named) {
        return from(thenKeepingKeys(
                named, FILTER, StreamOperators.filter(requireNonNull(predicate, "predicate must not be null"))));
    }

    @Override
    public <KOut> KStream<KOut, V> selectKey(KeyValueMapper<? super K, ? super V, ? extends KOut> mapper, Named named) {
        return withNewKeys(then(named, KEY_SELECT, StreamOperators.selectKey(required(mapper))), valueSerde);
    }

    @Override
    public <VOut> KStream<K, VOut> mapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends VOut> mapper, Named named) {
        return withNewValues(thenKeepingKeys(named, "KSTREAM-MAPVALUES-", StreamOperators.mapValues(required(mapper)))
                .with(Trait.CHANGES_VALUES));
    }

    @Override
    public <KOut, VOut> KStream<KOut, VOut> map(
            KeyValueMapper<? super K, ? super V, ? extends KeyValue<? extends KOut, ? extends VOut>> mapper,
            Named named) {
        return withNewKeys(then(named, "KSTREAM-MAP-", StreamOperators.<K, V, KOut, VOut>map(required(mapper))), null);
    }

    @Override
    public <KR, VOut> KStream<KR, VOut> flatMap(
            KeyValueMapper<? super K, ? super V, ? extends Iterable<? extends KeyValue<? extends KR, ? extends VOut>>>
                    mapper,
            Named named) {
        return withNewKeys(
                then(named, "KSTREAM-FLATMAP-", StreamOperators.<K, V, KR, VOut>flatMap(required(mapper))), null);
    }

    @Override
    public <VOut> KStream<K, VOut> flatMapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends Iterable<? extends VOut>> mapper, Named named) {
        return withNewValues(thenKeepingKeys(
                        named, "KSTREAM-FLATMAPVALUES-", StreamOperators.<K, V, VOut>flatMapValues(required(mapper)))
                .with(Trait.CHANGES_VALUES));
    }

    private static <T> T required(T mapper) {
        return requireNonNull(mapper, "mapper must not be null");
    }

    @Override
    public void print(Printed<K, V> printed) {
        Sinks.print(this, printed);
    }

    @Override
    public void foreach(ForeachAction<? super K, ? super V> action, Named named) {
        then(named, "KSTREAM-FOREACH-", StreamOperators.foreach(requireNonNull(action, "action must not be null")));
    }

    @Override
    public KStream<K, V> peek(ForeachAction<? super K, ? super V> action, Named named) {
        return from(thenKeepingKeys(
                named, "KSTREAM-PEEK-", StreamOperators.peek(requireNonNull(action, "action must not be null"))));
    }

    @Override
    public BranchedKStream<K, V> split(Named named) {
        return new Branches<>(this, named);
    }

    @Override
    public KStream<K, V> merge(KStream<K, V> otherStream, Named named) {
        DslStream<K, V> other = of(otherStream);
        DslNode merge =
                dsl.operator(dsl.names.node(named, MERGE), List.of(node, other.node), StreamOperators.passThrough());
        return new DslStream<>(dsl, merge.with(Trait.MERGES, Trait.PASSES_ON), null, null, rekeyed || other.rekeyed);
    }

    @Override
    public KStream<K, V> repartition(Repartitioned<K, V> repartitioned) {
        return new RepartitionedOptions<>(repartitioned).addBelow(this);
    }

    @Override
    public void to(String topic, Produced<K, V> produced) {
        Sinks.to(this, requireNonNull(topic, "topic must not be null"), null, produced);
    }

    @Override
    public void to(TopicNameExtractor<K, V> topicExtractor, Produced<K, V> produced) {
        Sinks.to(this, null, requireNonNull(topicExtractor, "topicExtractor must not be null"), produced);
    }

    // Here and in grouping, serdes are inherited only if no options are given.
    // Options without serdes mean the defaults.
    @Override
    public KTable<K, V> toTable() {
        return toTable(Materialized.with(keySerde, valueSerde));
    }

    @Override
    public KTable<K, V> toTable(Named named) {
        return toTable(named, Materialized.with(keySerde, valueSerde));
    }

    @Override
    public KTable<K, V> toTable(Named named, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        String name = dsl.names.node(named, TO_TABLE);
        Materialization<K, V, ?> store = new Materialization<>(
                        dsl, requireNonNull(materialized, "materialized must not be null"))
                .orNamed(TO_TABLE)
                .passingOn(keySerde, valueSerde);
        DslNode parent = rekeyed
                ? repartitions.below(node, name, Names.of(named) != null, store.keySerde(), store.valueSerde())
                : node;
        return DslTable.of(dsl, name, parent, store);
    }

    @Override
    public KGroupedStream<K, V> groupByKey() {
        return groupByKey(Grouped.with(keySerde, valueSerde));
    }

    @Override
    public <KOut> KGroupedStream<KOut, V> groupBy(KeyValueMapper<? super K, ? super V, KOut> keySelector) {
        return groupBy(keySelector, Grouped.with(null, valueSerde));
    }

    @Override
    public KGroupedStream<K, V> groupByKey(Grouped<K, V> grouped) {
        return new GroupedStream<>(this, new Grouping<>(grouped));
    }

    @Override
    public <KOut> KGroupedStream<KOut, V> groupBy(
            KeyValueMapper<? super K, ? super V, KOut> keySelector, Grouped<KOut, V> grouped) {
        requireNonNull(keySelector, "keySelector must not be null");
        Grouping<KOut, V> grouping = new Grouping<>(grouped);
        DslNode select = dsl.operator(
                dsl.names.node(grouping.name(), KEY_SELECT),
                List.of(node),
                StreamOperators.<K, V, KOut>selectKey(keySelector));
        return new GroupedStream<>(withNewKeys(select, valueSerde), grouping);
    }

    @Override
    public <VRight, VOut> KStream<K, VOut> join(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined) {
        return StreamStreamJoins.join(JoinKind.INNER, this, of(otherStream), joiner, windows, streamJoined);
    }

    @Override
    public <VRight, VOut> KStream<K, VOut> leftJoin(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined) {
        return StreamStreamJoins.join(JoinKind.LEFT, this, of(otherStream), joiner, windows, streamJoined);
    }

    @Override
    public <VRight, VOut> KStream<K, VOut> outerJoin(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined) {
        return StreamStreamJoins.join(JoinKind.OUTER, this, of(otherStream), joiner, windows, streamJoined);
    }

    @Override
    public <VTable, VOut> KStream<K, VOut> join(
            KTable<K, VTable> table,
            ValueJoinerWithKey<? super K, ? super V, ? super VTable, ? extends VOut> joiner,
            Joined<K, V, VTable> joined) {
        return StreamTableJoins.join(JoinKind.INNER, this, table, joiner, joined);
    }

    @Override
    public <VTable, VOut> KStream<K, VOut> leftJoin(
            KTable<K, VTable> table,
            ValueJoinerWithKey<? super K, ? super V, ? super VTable, ? extends VOut> joiner,
            Joined<K, V, VTable> joined) {
        return StreamTableJoins.join(JoinKind.LEFT, this, table, joiner, joined);
    }

    @Override
    public <GlobalKey, GlobalValue, VOut> KStream<K, VOut> join(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithStreamAndMappedKey<
                            ? super K, ? super GlobalKey, ? super V, ? super GlobalValue, ? extends VOut>
                    joiner,
            Named named) {
        return StreamTableJoins.joinGlobal(JoinKind.INNER, this, globalTable, keySelector, joiner, named);
    }

    @Override
    public <GlobalKey, GlobalValue, VOut> KStream<K, VOut> leftJoin(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithStreamAndMappedKey<
                            ? super K, ? super GlobalKey, ? super V, ? super GlobalValue, ? extends VOut>
                    joiner,
            Named named) {
        return StreamTableJoins.joinGlobal(JoinKind.LEFT, this, globalTable, keySelector, joiner, named);
    }

    @Override
    public <KOut, VOut> KStream<KOut, VOut> process(
            ProcessorSupplier<? super K, ? super V, ? extends KOut, ? extends VOut> processorSupplier,
            Named named,
            String... stateStoreNames) {
        UserProcessors.requireFreshInstances(processorSupplier);
        DslNode below = processor(
                named,
                "KSTREAM-PROCESSOR-",
                new ProcessorInput(
                        processorSupplier,
                        Processor.class,
                        keySerde,
                        valueSerde,
                        List.of(Trait.REKEYS, Trait.CHANGES_VALUES)),
                stateStoreNames,
                (step, graph) -> {
                    if (processorSupplier instanceof Composite composite) {
                        composite.addTo(graph, step.name, step.parentNames(), keySerde);
                    } else {
                        graph.addProcessor(step.name, processorSupplier, step.parentNames());
                    }
                });
        if (processorSupplier instanceof Composite) {
            // Its stores must see the keys and values that it was written for.
            below.revealProcessor();
            if (Names.of(named) == null) {
                dsl.names.unnamedStore(below.name + KeyedTimers.TIMERS, true);
            }
        }
        return new DslStream<>(dsl, below, null, null, true);
    }

    @Override
    public <VOut> KStream<K, VOut> processValues(
            FixedKeyProcessorSupplier<? super K, ? super V, ? extends VOut> processorSupplier,
            Named named,
            String... stateStoreNames) {
        UserProcessors.requireFreshInstances(processorSupplier);
        return withNewValues(processor(
                named,
                "KSTREAM-PROCESSVALUES-",
                new ProcessorInput(
                        processorSupplier,
                        FixedKeyProcessor.class,
                        keySerde,
                        valueSerde,
                        List.of(Trait.CHANGES_VALUES)),
                stateStoreNames,
                (step, graph) -> graph.addFixedKeyProcessor(step.name, processorSupplier, step.parentNames())));
    }

    // Unlike other nodes, a named processor takes no number.
    private DslNode processor(
            Named named, String prefix, ProcessorInput input, String[] stores, DslNode.Writer writer) {
        String given = Names.of(named);
        for (String store : requireNonNull(stores, "stateStoreNames must not be null")) {
            requireNonNull(store, "state store name must not be null");
        }
        DslNode below = dsl.add(given == null ? dsl.names.next(prefix) : given, List.of(node), writer)
                .using(List.of(stores));
        below.unseenProcessor = Optional.of(input);
        if (dsl.optimizerSeesProcessors()) {
            below.revealProcessor();
        }
        return below;
    }

    @Override
    public <KOut, VOut> KStream<KOut, VOut> rekeyingStep(
            String prefix, Named named, ProcessorSupplier<K, V, KOut, VOut> supplier, String[] stores) {
        String given = Names.of(named);
        return withNewKeys(oldProcessor(given == null ? dsl.names.next(prefix) : given, supplier, stores), null);
    }

    @Override
    public <VOut> KStream<K, VOut> valueStep(
            String prefix, Named named, ProcessorSupplier<K, V, K, VOut> supplier, String[] stores) {
        return withNewValues(
                oldProcessor(dsl.names.node(named, prefix), supplier, stores).with(Trait.CHANGES_VALUES));
    }

    private DslNode oldProcessor(String name, ProcessorSupplier<K, V, ?, ?> supplier, String[] stores) {
        return dsl.add(
                        name,
                        List.of(node),
                        (step, graph) -> graph.addProcessor(step.name, supplier, step.parentNames()))
                .using(List.of(stores));
    }

    @Override
    public List<KStream<K, V>> branchSteps(Named named, List<Predicate<? super K, ? super V>> predicates) {
        return new Branches<>(this, named).numbered(Names.of(named), predicates);
    }

    @Override
    public KStream<K, V> topicStep(String topic, Produced<K, V> produced) {
        return Sinks.through(this, topic, produced);
    }

    private static final class RepartitionedOptions<K, V> extends Repartitioned<K, V> {
        RepartitionedOptions(Repartitioned<K, V> repartitioned) {
            super(repartitioned);
        }

        KStream<K, V> addBelow(DslStream<K, V> stream) {
            Dsl dsl = stream.dsl;
            Serde<V> values = valueSerde == null ? stream.valueSerde : valueSerde;
            // As in Kafka Streams, the topic inherits no key serde. A DefaultWindowedSerde only stands for the default.
            Serde<K> keys =
                    keySerde == null && stream.keySerde instanceof DefaultWindowedSerde ? stream.keySerde : keySerde;
            Repartition<K, V> repartition = Repartition.automatic(
                            dsl.names, name == null ? dsl.names.next("KSTREAM-REPARTITION-") : name, keys, values)
                    .requested(
                            partitioner,
                            numberOfPartitions == null ? OptionalInt.empty() : OptionalInt.of(numberOfPartitions));
            if (name == null) {
                dsl.names.unnamedRepartition(repartition.topic());
            }
            return new DslStream<>(
                    dsl,
                    repartition.addBelow(dsl, stream.node),
                    keySerde == null ? stream.keySerde : keySerde,
                    values,
                    false);
        }
    }
}
