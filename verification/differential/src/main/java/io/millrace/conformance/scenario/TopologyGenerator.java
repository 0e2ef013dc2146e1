package io.millrace.conformance.scenario;

import io.millrace.conformance.scenario.Option.JoinKind;
import io.millrace.conformance.scenario.Option.WindowKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Grows a graph one operator at a time, mostly on its newest nodes, and ends every loose end in a topic. */
final class TopologyGenerator {
    /** A join of joined streams multiplies its records, so a third one would take seconds. */
    private static final int MAX_STREAM_JOINS = 2;

    private final Dice dice;
    private final OptionGenerator draw;
    private final List<Node> nodes = new ArrayList<>();
    private final List<Runnable> moves = new ArrayList<>();

    TopologyGenerator(Dice dice, OptionGenerator draw) {
        this.dice = dice;
        this.draw = draw;
    }

    List<Node> dsl() {
        offer(Feature.STATELESS, 5, this::stateless);
        offer(Feature.BRANCHES, 1, this::split);
        offer(Feature.BRANCHES, 1, this::merge);
        offer(Feature.REPARTITION, 2, this::repartition);
        offer(Feature.TABLES, 4, this::tableOperator);
        offer(Feature.AGGREGATES, 2, () -> aggregate(WindowKind.NONE));
        offer(Feature.TIME_WINDOWS, 3, () -> aggregate(dice.oneOf(WindowKind.TUMBLING, WindowKind.HOPPING)));
        offer(Feature.SESSION_WINDOWS, 2, () -> aggregate(WindowKind.SESSION));
        offer(Feature.SLIDING_WINDOWS, 2, () -> aggregate(WindowKind.SLIDING));
        offer(Feature.UNLIMITED_WINDOWS, 1, () -> aggregate(WindowKind.UNLIMITED));
        offer(Feature.PROCESSORS, 5, () -> process(dice.oneOf(Operator.PROCESS, Operator.PROCESS_VALUES)));
        offer(Feature.COGROUP, 2, this::cogroup);
        offer(
                Feature.REGROUP,
                2,
                () -> add(Operator.REGROUP, Shape.TABLE, draw.aggregate(WindowKind.NONE), anyTable()));
        offer(Feature.TRANSFORM_VALUES, 2, () -> derive(Operator.TRANSFORM_VALUES));
        offer(Feature.SUPPRESS, 3, this::suppress);
        offer(Feature.STREAM_JOINS, 3, this::streamJoin);
        offer(Feature.STREAM_TABLE_JOINS, 2, this::streamTableJoin);
        offer(Feature.GLOBAL_JOINS, 1, this::globalJoin);
        offer(Feature.TABLE_JOINS, 3, this::tableJoin);
        offer(Feature.FOREIGN_KEY_JOINS, 3, this::foreignKeyJoin);
        return grow(dice.between(1, 6));
    }

    List<Node> plainTopology() {
        moves.addAll(Collections.nCopies(4, () -> process(Operator.PROCESS)));
        moves.add(this::merge);
        moves.add(() -> sink(stream()));
        moves.add(() -> sink(stream()));
        return grow(dice.between(2, 6));
    }

    private void offer(Feature feature, int weight, Runnable move) {
        if (dice.has(feature)) {
            moves.addAll(Collections.nCopies(weight, move));
        }
    }

    private List<Node> grow(int operators) {
        for (int i = 0; i < operators && !moves.isEmpty(); i++) {
            dice.anyOf(moves).run();
        }
        if (nodes.isEmpty()) {
            sink(stream());
        }
        for (Node node : List.copyOf(nodes)) {
            boolean loose = nodes.stream().noneMatch(other -> other.inputs().contains(node.id()));
            if (loose || dice.chance(15)) {
                switch (node.shape()) {
                    case STREAM, WINDOWED_STREAM -> sink(node);
                    case TABLE, WINDOWED_TABLE -> sink(toStream(node));
                    default -> {}
                }
            }
        }
        return List.copyOf(nodes);
    }

    private void stateless() {
        Node input = anyStream();
        Operator operator = dice.oneOf(
                Operator.FILTER,
                Operator.FILTER_NOT,
                Operator.SELECT_KEY,
                Operator.SELECT_KEY,
                Operator.MAP,
                Operator.MAP_VALUES,
                Operator.FLAT_MAP,
                Operator.FLAT_MAP_VALUES,
                Operator.PEEK,
                dice.oneOf(Operator.FOREACH, Operator.PRINT, Operator.STREAM_AGAIN));
        switch (operator) {
            case SELECT_KEY, MAP, FLAT_MAP -> add(operator, Shape.STREAM, draw.function(), input);
            case FOREACH, PRINT -> add(operator, Shape.NOTHING, draw.named(), input);
            case STREAM_AGAIN ->
                add(
                        operator,
                        Shape.STREAM,
                        Options.NONE,
                        add(Operator.STREAM, Shape.STREAM, draw.stream().without(Option.ARGUMENT)));
            default -> add(operator, input.shape(), draw.function(), input);
        }
    }

    private void split() {
        Node input = anyStream();
        Node split = add(
                Operator.SPLIT, Shape.BRANCHES, draw.function().with(Option.DEFAULT_BRANCH, dice.chance(60)), input);
        for (int branch = dice.between(0, 1); branch < 3; branch++) {
            add(Operator.BRANCH, input.shape(), Options.NONE.with(Option.BRANCH, branch), split);
        }
    }

    private void merge() {
        Node first = stream();
        add(Operator.MERGE, Shape.STREAM, draw.named(), first, otherStream(first));
    }

    private void repartition() {
        add(
                dice.chance(75) ? Operator.REPARTITION : Operator.THROUGH_TOPIC,
                Shape.STREAM,
                draw.argument(Options.NONE),
                stream());
    }

    private void tableOperator() {
        switch (dice.between(0, 5)) {
            case 0, 1 -> add(Operator.TO_TABLE, Shape.TABLE, draw.table(draw.named()), stream());
            case 2 -> derive(dice.oneOf(Operator.TABLE_FILTER, Operator.TABLE_FILTER_NOT));
            case 3 -> derive(Operator.TABLE_MAP_VALUES);
            case 4 -> add(Operator.TO_REKEYED_STREAM, Shape.STREAM, draw.function(), anyTable());
            default -> toStream(anyTable());
        }
    }

    private void derive(Operator operator) {
        Node input = anyTable();
        add(operator, input.shape(), dice.chance(40) ? draw.function() : draw.materialized(draw.function()), input);
    }

    private void aggregate(WindowKind window) {
        if (window == WindowKind.NONE) {
            Options options = draw.aggregate(window);
            add(
                    Operator.AGGREGATE,
                    Shape.TABLE,
                    dice.chance(Feature.VERSIONED_STORES, 30) ? draw.versioned(options) : options,
                    stream());
        } else {
            add(Operator.AGGREGATE, Shape.WINDOWED_TABLE, draw.aggregate(window), stream());
        }
    }

    private void cogroup() {
        List<WindowKind> windows = new ArrayList<>(List.of(WindowKind.NONE));
        if (dice.has(Feature.TIME_WINDOWS)) {
            windows.add(dice.oneOf(WindowKind.TUMBLING, WindowKind.HOPPING));
        }
        if (dice.has(Feature.SESSION_WINDOWS)) {
            windows.add(WindowKind.SESSION);
        }
        if (dice.has(Feature.SLIDING_WINDOWS)) {
            windows.add(WindowKind.SLIDING);
        }
        WindowKind window = dice.anyOf(windows);
        Options options = draw.aggregate(window).without(Option.EMIT_FINAL).with(Option.FOLD, Option.Fold.AGGREGATE);
        // Two unnamed inputs that both need a repartition topic are refused, which is worth seeing only now and then.
        if (dice.chance(85)) {
            options = dice.has(Feature.NAMES)
                    ? options.with(Option.ARGUMENT, Option.Argument.NAMED)
                    : options.without(Option.REKEYS);
        }
        Node first = stream();
        add(
                Operator.COGROUP,
                window == WindowKind.NONE ? Shape.TABLE : Shape.WINDOWED_TABLE,
                options,
                first,
                otherStream(first));
    }

    private void suppress() {
        if (ofShape(Shape.WINDOWED_TABLE).isEmpty() && dice.chance(Feature.TIME_WINDOWS, 60)) {
            aggregate(dice.oneOf(WindowKind.TUMBLING, WindowKind.HOPPING));
        }
        Node input = anyTable();
        add(Operator.SUPPRESS, input.shape(), draw.suppress(input.shape().isWindowed()), input);
    }

    private void process(Operator operator) {
        List<Node> inputs = new ArrayList<>(List.of(stream()));
        List<Node> existing = ofShape(Shape.STORE);
        List<Options> kinds = draw.stores();
        if (!existing.isEmpty() && dice.chance(25)) {
            inputs.add(dice.anyOf(existing));
        } else if (dice.chance(Feature.GLOBAL_STORES, 60)) {
            Operator source =
                    dice.chance(Feature.PLAIN_TOPOLOGY, 50) ? Operator.READ_ONLY_STORE : Operator.GLOBAL_STORE;
            inputs.add(add(source, Shape.STORE, Options.NONE.with(Option.LAYOUT, Option.Layout.PLAIN)));
        } else if (!kinds.isEmpty() && dice.chance(85)) {
            inputs.add(add(Operator.STORE, Shape.STORE, dice.anyOf(kinds)));
        }
        add(operator, Shape.STREAM, draw.processor(), inputs.toArray(Node[]::new));
    }

    private void streamJoin() {
        if (nodes.stream()
                        .filter(node -> node.operator() == Operator.STREAM_JOIN)
                        .count()
                < MAX_STREAM_JOINS) {
            Node left = stream();
            add(
                    Operator.STREAM_JOIN,
                    Shape.STREAM,
                    draw.streamJoin(),
                    left,
                    dice.chance(15) ? left : otherStream(left));
        }
    }

    private void streamTableJoin() {
        Options options = draw.argument(draw.lookupJoin().without(Option.NAMED));
        if (dice.chance(Feature.VERSIONED_STORES, 60)) {
            Node table = add(Operator.TABLE, Shape.TABLE, draw.versioned(draw.source()));
            options = options.with(Option.BUFFERED, true).with(Option.GRACE_MS, dice.oneOf(0, 4, 9));
            add(Operator.STREAM_TABLE_JOIN, Shape.STREAM, options, stream(), table);
        } else {
            add(Operator.STREAM_TABLE_JOIN, Shape.STREAM, options, stream(), table());
        }
    }

    private void globalJoin() {
        Node table = add(Operator.GLOBAL_TABLE, Shape.GLOBAL_TABLE, draw.materialized(draw.source()));
        add(Operator.GLOBAL_JOIN, Shape.STREAM, draw.lookupJoin(), stream(), table);
    }

    private void tableJoin() {
        Options options = draw.materialized(draw.function()).with(Option.JOIN, dice.oneOf(JoinKind.values()));
        add(Operator.TABLE_JOIN, Shape.TABLE, options, table(), dice.chance(30) ? table() : newTable());
    }

    private void foreignKeyJoin() {
        add(
                Operator.FOREIGN_KEY_JOIN,
                Shape.TABLE,
                draw.materialized(draw.lookupJoin()),
                table(),
                dice.chance(30) ? table() : newTable());
    }

    private void sink(Node input) {
        add(
                dice.chance(Feature.DYNAMIC_TOPICS, 40) ? Operator.TO_DYNAMIC : Operator.TO,
                Shape.NOTHING,
                draw.sink(),
                input);
    }

    private Node toStream(Node table) {
        return add(
                Operator.TO_STREAM,
                table.shape().isWindowed() ? Shape.WINDOWED_STREAM : Shape.STREAM,
                draw.named(),
                table);
    }

    /** A stream with plain keys. It may be made from the newest table, so that graphs get deep. */
    private Node stream() {
        if (!nodes.isEmpty() && dice.chance(60)) {
            Node newest = nodes.get(nodes.size() - 1);
            if (newest.shape() == Shape.TABLE) {
                return toStream(newest);
            } else if (newest.shape() == Shape.WINDOWED_TABLE) {
                return add(Operator.TO_REKEYED_STREAM, Shape.STREAM, draw.function(), newest);
            }
        }
        List<Node> streams = ofShape(Shape.STREAM);
        return streams.isEmpty() ? newStream() : recent(streams);
    }

    private Node anyStream() {
        List<Node> windowed = ofShape(Shape.WINDOWED_TABLE);
        return !windowed.isEmpty() && dice.chance(30) ? toStream(recent(windowed)) : stream();
    }

    private Node otherStream(Node first) {
        List<Node> others = ofShape(Shape.STREAM).stream()
                .filter(node -> node.id() != first.id())
                .toList();
        return others.isEmpty() || dice.chance(50) ? newStream() : recent(others);
    }

    private Node newStream() {
        return add(Operator.STREAM, Shape.STREAM, draw.stream());
    }

    private Node table() {
        List<Node> tables = ofShape(Shape.TABLE);
        return tables.isEmpty() ? newTable() : recent(tables);
    }

    private Node anyTable() {
        List<Node> tables = ofShape(Shape.TABLE, Shape.WINDOWED_TABLE);
        return tables.isEmpty() ? newTable() : recent(tables);
    }

    private Node newTable() {
        return add(Operator.TABLE, Shape.TABLE, draw.table(draw.source()));
    }

    private List<Node> ofShape(Shape... shapes) {
        return nodes.stream()
                .filter(node -> Arrays.asList(shapes).contains(node.shape()))
                .toList();
    }

    private Node recent(List<Node> candidates) {
        return dice.chance(70) ? candidates.get(candidates.size() - 1) : dice.anyOf(candidates);
    }

    private Node add(Operator operator, Shape shape, Options options, Node... inputs) {
        Node node = new Node(
                nodes.size(),
                operator,
                shape,
                Arrays.stream(inputs).map(Node::id).toList(),
                options);
        nodes.add(node);
        return node;
    }
}
