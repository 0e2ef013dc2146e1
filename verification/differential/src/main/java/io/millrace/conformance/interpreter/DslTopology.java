package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.Argument;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Branched;
import org.apache.kafka.streams.kstream.BranchedKStream;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.ForeachAction;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Printed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.ValueMapper;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.state.StoreBuilder;

/** Builds a scenario with the DSL, taking the overload that each node's options call for. */
final class DslTopology {
    private final StreamsBuilder builder;
    private final Path directory;
    private final Map<Integer, KStream<Object, Object>> streams = new HashMap<>();
    private final Map<Integer, KTable<Object, Object>> tables = new HashMap<>();
    private final Map<Integer, GlobalKTable<Object, Object>> globalTables = new HashMap<>();
    private final Map<Integer, List<KStream<Object, Object>>> branches = new HashMap<>();
    private final Map<Integer, StoreBuilder<?>> stores = new HashMap<>();

    DslTopology(StreamsBuilder builder, Path directory) {
        this.builder = builder;
        this.directory = directory;
    }

    static Path printedFile(Path directory, Node node) {
        return directory.resolve(node.name() + ".txt");
    }

    void add(UserCode code) {
        int id = code.node().id();
        switch (code.node().shape()) {
            case STREAM, WINDOWED_STREAM -> streams.put(id, stream(code));
            case TABLE, WINDOWED_TABLE -> tables.put(id, table(code));
            case GLOBAL_TABLE -> globalTables.put(id, globalTable(code));
            case BRANCHES -> branches.put(id, split(code, input(streams, code, 0)));
            case STORE -> store(code);
            case NOTHING -> terminal(code, input(streams, code, 0));
        }
    }

    /** Those of its inputs come first, since the node may fail on the very result that is wrong. */
    void addWithWitnesses(UserCode code) {
        switch (code.node().operator()) {
            case STREAM_JOIN -> {
                new Witnesses(code).ofJoin(input(streams, code, 0), input(streams, code, 1));
                new Witnesses(code)
                        .ofJoinStore(input(streams, code, 0), input(streams, code, 1), code.get(Option.AFTER_MS));
                new Witnesses(code)
                        .ofJoinStore(input(streams, code, 1), input(streams, code, 0), code.get(Option.SIZE_MS));
            }
            case AGGREGATE -> new Witnesses(code).ofFinalSessions(input(streams, code, 0));
            case SUPPRESS -> new Witnesses(code).ofSuppression(input(tables, code, 0));
            default -> {}
        }
        add(code);
        KTable<Object, Object> table = tables.get(code.node().id());
        if (table != null) {
            new Witnesses(code).ofSuppressedSessions(table);
            new Witnesses(code).ofOldValues(table);
            new Witnesses(code).ofCogroup(table);
        }
    }

    private static <T> T input(Map<Integer, T> built, UserCode code, int position) {
        return Objects.requireNonNull(built.get(code.node().inputs().get(position)));
    }

    private KStream<Object, Object> stream(UserCode code) {
        boolean named = code.get(Option.NAMED);
        return switch (code.node().operator()) {
            case STREAM -> source(code);
            case STREAM_AGAIN -> source(code.of(code.scenario().input(code.node(), 0)));
            case BRANCH -> {
                List<KStream<Object, Object>> choices = input(branches, code, 0);
                yield choices.get(code.get(Option.BRANCH) % choices.size());
            }
            case TO_STREAM ->
                named
                        ? input(tables, code, 0).toStream(code.named())
                        : input(tables, code, 0).toStream();
            case TO_REKEYED_STREAM ->
                named
                        ? input(tables, code, 0).toStream(code::newKey, code.named())
                        : input(tables, code, 0).toStream(code::newKey);
            case STREAM_JOIN -> new Joins(code).streams(input(streams, code, 0), input(streams, code, 1));
            case STREAM_TABLE_JOIN -> new Joins(code).streamAndTable(input(streams, code, 0), input(tables, code, 1));
            case GLOBAL_JOIN -> new Joins(code).streamAndGlobal(input(streams, code, 0), input(globalTables, code, 1));
            default -> transform(code, input(streams, code, 0));
        };
    }

    private KStream<Object, Object> transform(UserCode code, KStream<Object, Object> in) {
        boolean named = code.get(Option.NAMED);
        return switch (code.node().operator()) {
            case FILTER -> named ? in.filter(code::test, code.named()) : in.filter(code::test);
            case FILTER_NOT ->
                named
                        ? in.filterNot((k, v) -> !code.test(k, v), code.named())
                        : in.filterNot((k, v) -> !code.test(k, v));
            case SELECT_KEY -> named ? in.selectKey(code::newKey, code.named()) : in.selectKey(code::newKey);
            case MAP -> named ? in.map(code::newPair, code.named()) : in.map(code::newPair);
            case FLAT_MAP -> named ? in.flatMap(code::newPairs, code.named()) : in.flatMap(code::newPairs);
            case MAP_VALUES -> {
                ValueMapperWithKey<Object, Object, Object> keyed = code::newValue;
                ValueMapper<Object, Object> plain = value -> code.newValue(null, value);
                if (code.get(Option.WITH_KEY)) {
                    yield named ? in.mapValues(keyed, code.named()) : in.mapValues(keyed);
                }
                yield named ? in.mapValues(plain, code.named()) : in.mapValues(plain);
            }
            case FLAT_MAP_VALUES -> {
                ValueMapperWithKey<Object, Object, List<Object>> keyed = code::newValues;
                ValueMapper<Object, List<Object>> plain = value -> code.newValues(null, value);
                if (code.get(Option.WITH_KEY)) {
                    yield named ? in.flatMapValues(keyed, code.named()) : in.flatMapValues(keyed);
                }
                yield named ? in.flatMapValues(plain, code.named()) : in.flatMapValues(plain);
            }
            case PEEK -> named ? in.peek(observer(code), code.named()) : in.peek(observer(code));
            case MERGE -> named ? in.merge(input(streams, code, 1), code.named()) : in.merge(input(streams, code, 1));
            case REPARTITION -> {
                Repartitioned<Object, Object> serdes = Repartitioned.with(code.keySerde(), code.valueSerde());
                yield switch (code.get(Option.ARGUMENT)) {
                    case ABSENT -> in.repartition();
                    case UNNAMED -> in.repartition(serdes);
                    case NAMED -> in.repartition(serdes.withName(code.node().name()));
                };
            }
            case THROUGH_TOPIC -> {
                String topic = "through" + code.node().id();
                in.to(topic, Produced.with(code.plainSerde(true), code.plainSerde(false)));
                yield builder.stream(topic, consumed(code));
            }
            case PROCESS -> {
                Processors processors = processors(code);
                yield named
                        ? in.process(processors.keyed(List.of()), code.named(), processors.storesToConnect())
                        : in.process(processors.keyed(List.of()), processors.storesToConnect());
            }
            case PROCESS_VALUES -> {
                Processors processors = processors(code);
                yield named
                        ? in.processValues(processors.fixedKey(), code.named(), processors.storesToConnect())
                        : in.processValues(processors.fixedKey(), processors.storesToConnect());
            }
            default -> throw new IllegalArgumentException(code.node() + " yields no stream");
        };
    }

    private Processors processors(UserCode code) {
        List<Integer> inputs = code.node().inputs();
        return new Processors(code, stores.get(inputs.get(inputs.size() - 1)));
    }

    private static ForeachAction<Object, Object> observer(UserCode code) {
        return (key, value) -> code.observe(Text.of(key) + " : " + Text.of(value));
    }

    private KStream<Object, Object> source(UserCode code) {
        List<String> topics = code.node().topics();
        return switch (code.get(Option.SUBSCRIPTION)) {
            case TOPIC ->
                isConsumed(code) ? builder.stream(topics.get(0), consumed(code)) : builder.stream(topics.get(0));
            case TWO_TOPICS -> isConsumed(code) ? builder.stream(topics, consumed(code)) : builder.stream(topics);
            case PATTERN ->
                isConsumed(code)
                        ? builder.stream(Endpoints.pattern(code), consumed(code))
                        : builder.stream(Endpoints.pattern(code));
        };
    }

    private static boolean isConsumed(UserCode code) {
        return code.get(Option.ARGUMENT) != Argument.ABSENT || code.get(Option.EXTRACTOR) != Option.Extractor.RECORD;
    }

    private static Consumed<Object, Object> consumed(UserCode code) {
        Consumed<Object, Object> consumed =
                Consumed.with(code.keySerde(), code.valueSerde()).withTimestampExtractor(code.extractor());
        return code.get(Option.ARGUMENT) == Argument.NAMED
                ? consumed.withName(code.node().name())
                : consumed;
    }

    private KTable<Object, Object> table(UserCode code) {
        return switch (code.node().operator()) {
            case TABLE -> sourceTable(code);
            case TO_TABLE -> new Tables(code).from(input(streams, code, 0));
            case AGGREGATE -> new Aggregations(code).ofStream(input(streams, code, 0));
            case COGROUP -> new Aggregations(code).ofCogroup(input(streams, code, 0), input(streams, code, 1));
            case REGROUP -> new Aggregations(code).ofTable(input(tables, code, 0));
            case TABLE_JOIN -> new Joins(code).tables(input(tables, code, 0), input(tables, code, 1));
            case FOREIGN_KEY_JOIN -> new Joins(code).byForeignKey(input(tables, code, 0), input(tables, code, 1));
            default -> new Tables(code).derive(input(tables, code, 0));
        };
    }

    private KTable<Object, Object> sourceTable(UserCode code) {
        String topic = code.node().topics().get(0);
        StoreFactory store = new StoreFactory(code);
        if (store.isMaterialized()) {
            return isConsumed(code)
                    ? builder.table(topic, consumed(code), store.keyValue())
                    : builder.table(topic, store.keyValue());
        }
        return isConsumed(code) ? builder.table(topic, consumed(code)) : builder.table(topic);
    }

    private GlobalKTable<Object, Object> globalTable(UserCode code) {
        String topic = code.node().topics().get(0);
        StoreFactory store = new StoreFactory(code);
        if (store.isMaterialized()) {
            return isConsumed(code)
                    ? builder.globalTable(topic, consumed(code), store.keyValue())
                    : builder.globalTable(topic, store.keyValue());
        }
        return isConsumed(code) ? builder.globalTable(topic, consumed(code)) : builder.globalTable(topic);
    }

    private void store(UserCode code) {
        Node node = code.node();
        StoreBuilder<?> store = new StoreFactory(code).builder();
        if (node.operator().isSource()) {
            builder.addGlobalStore(store, node.topics().get(0), consumed(code), Processors.copyingInto(node));
            return;
        }
        stores.put(node.id(), store);
        if (!node.get(Option.PROVIDED)) {
            builder.addStateStore(store);
        }
    }

    private static List<KStream<Object, Object>> split(UserCode code, KStream<Object, Object> in) {
        BranchedKStream<Object, Object> split = code.get(Option.NAMED) ? in.split(code.named()) : in.split();
        split = split.branch((key, value) -> !code.test(key, value));
        split = switch (code.get(Option.SALT) % 3) {
            case 0 -> split.branch((key, value) -> code.test(value, key), Branched.as("-second"));
            case 1 ->
                split.branch(
                        (key, value) -> code.test(value, key),
                        Branched.withFunction(branch -> branch.peek(observer(code))));
            default ->
                split.branch(
                        (key, value) -> !code.test(value, key),
                        Branched.withConsumer(branch -> branch.foreach(observer(code)), "-consumed"));
        };
        SortedMap<String, KStream<Object, Object>> named =
                new TreeMap<>(code.get(Option.DEFAULT_BRANCH) ? split.defaultBranch() : split.noDefaultBranch());
        code.observe("branches " + named.keySet());
        return List.copyOf(named.values());
    }

    private void terminal(UserCode code, KStream<Object, Object> in) {
        boolean windowed = code.scenario().input(code.node(), 0).shape().isWindowed() && code.keySerde() != null;
        Produced<Object, Object> produced =
                Produced.with(windowed ? code.windowedKeySerde() : code.keySerde(), code.valueSerde());
        if (code.get(Option.ARGUMENT) == Argument.NAMED) {
            produced = produced.withName(code.node().name());
        }
        boolean bare = code.get(Option.ARGUMENT) == Argument.ABSENT && code.valueSerde() == null;
        switch (code.node().operator()) {
            case TO -> {
                if (bare) {
                    in.to(Endpoints.outputTopic(code));
                } else {
                    in.to(Endpoints.outputTopic(code), produced);
                }
            }
            case TO_DYNAMIC -> {
                if (bare) {
                    in.to(Endpoints.dynamicTopic(code));
                } else {
                    in.to(Endpoints.dynamicTopic(code), produced);
                }
            }
            case FOREACH -> {
                if (code.get(Option.NAMED)) {
                    in.foreach(observer(code), code.named());
                } else {
                    in.foreach(observer(code));
                }
            }
            case PRINT -> {
                Printed<Object, Object> printed = Printed.toFile(
                                printedFile(directory, code.node()).toString())
                        .withKeyValueMapper((key, value) -> Text.of(key) + " : " + Text.of(value));
                in.print(
                        code.get(Option.NAMED)
                                ? printed.withName(code.node().name()).withLabel("label")
                                : printed);
            }
            default -> throw new IllegalArgumentException(code.node() + " is not terminal");
        }
    }
}
