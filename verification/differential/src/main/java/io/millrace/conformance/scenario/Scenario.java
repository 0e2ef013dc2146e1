package io.millrace.conformance.scenario;

import java.util.List;

/** A topology, its settings and its input, as data that either engine can run. */
public record Scenario(Options settings, List<Node> nodes, List<Step> steps) {
    /** Few keys, so that they meet. One is a prefix of another, one sorts wrongly if signed, two differ only in case. */
    public static final List<String> KEYS = List.of("a", "b", "ab", "A", "é", "c");

    public Node node(int id) {
        return nodes.stream().filter(node -> node.id() == id).findFirst().orElseThrow();
    }

    public Node input(Node node, int position) {
        return node(node.inputs().get(position));
    }

    public Scenario withSettings(Options changed) {
        return new Scenario(changed, nodes, steps);
    }

    public Scenario withSteps(List<Step> changed) {
        return new Scenario(settings, nodes, changed);
    }

    /** Also drops the records for topics that no node reads any more. */
    public Scenario withNodes(List<Node> changed) {
        List<String> topics =
                changed.stream().flatMap(node -> node.topics().stream()).toList();
        List<Step> kept = steps.stream()
                .filter(step -> !(step instanceof Step.Send send) || topics.contains(send.topic()))
                .toList();
        return new Scenario(settings, changed, kept);
    }

    public boolean isOnRocksDb(Node node) {
        Option.Backend backend = node.get(Option.BACKEND);
        return backend == Option.Backend.ROCKSDB
                || (backend == Option.Backend.DEFAULT && settings.get(Option.ROCKSDB_BY_DEFAULT));
    }

    /** The same scenario with every store but LRU maps on RocksDB. */
    public Scenario onRocksDb() {
        List<Node> moved = nodes.stream()
                .map(node -> node.get(Option.BACKEND) == Option.Backend.MEMORY
                        ? node.withOptions(node.options().without(Option.BACKEND))
                        : node)
                .toList();
        return new Scenario(settings.with(Option.ROCKSDB_BY_DEFAULT, true), moved, steps);
    }

    /** The twin whose serdes leave their arrays alone. It must give the same results. */
    public Scenario withFreshArrays() {
        return withSettings(settings.without(Option.KEY_ARRAYS).without(Option.VALUE_ARRAYS));
    }

    /** The twin in which the peer does not take the initializer's value for a row's old one. */
    public Scenario withNullInitializers() {
        return withSettings(settings.with(Option.NULL_INITIALIZERS, true));
    }

    /** Whether results may rightly change in a restart, because they rest on something that no changelog holds. */
    public boolean dependsOnUnloggedState() {
        return nodes.stream()
                .anyMatch(node -> node.get(Option.UNLOGGED)
                        || node.get(Option.PUNCTUATION) != Option.Punctuation.NONE
                        || node.get(Option.COUNTS_IN_FIELD)
                        // Reads decide what an LRU map evicts, and are not logged.
                        || node.get(Option.BACKEND) == Option.Backend.LRU
                        // A restart opens the printed file afresh.
                        || node.operator() == Operator.PRINT
                        || differsFromItsSourceTopic(node));
    }

    /** A store that is restored from its source topic gets that topic's bytes and timestamps, not those it was given. */
    private boolean differsFromItsSourceTopic(Node node) {
        boolean reused = node.operator() == Operator.TABLE
                && List.of("all", "reuse.ktable.source.topics").contains(settings.get(Option.OPTIMIZATION));
        boolean converts = node.get(Option.EXTRACTOR) != Option.Extractor.RECORD
                || hasOddSerde(node.options())
                || hasOddSerde(settings);
        boolean poisoned =
                steps.stream().anyMatch(step -> step instanceof Step.Send send && Step.POISON.equals(send.value()));
        return (reused || node.operator() == Operator.READ_ONLY_STORE) && (converts || poisoned);
    }

    private static boolean hasOddSerde(Options options) {
        return !List.of(Option.SerdeKind.INHERITED, Option.SerdeKind.PLAIN)
                .containsAll(List.of(options.get(Option.KEY_SERDE), options.get(Option.VALUE_SERDE)));
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("  settings: ").append(settings).append('\n');
        nodes.forEach(node -> text.append("  ").append(node).append('\n'));
        for (int i = 0; i < steps.size(); i++) {
            text.append("  step %d: %s\n".formatted(i, steps.get(i)));
        }
        return text.toString();
    }

    /** Whether something closes or expires by event time below an operator that holds results back. */
    public boolean hasClockBelowHeldResults() {
        return nodes.stream().anyMatch(node -> hasClock(node) && isBelowHeldResults(node));
    }

    private static boolean hasClock(Node node) {
        return node.get(Option.WINDOW) != Option.WindowKind.NONE
                || node.operator() == Operator.STREAM_JOIN
                || node.get(Option.BUFFERED)
                || node.get(Option.STORE_KIND) != Option.StoreKind.KEY_VALUE;
    }

    private boolean isBelowHeldResults(Node node) {
        return node.inputs().stream()
                .map(this::node)
                .anyMatch(above -> above.operator() == Operator.SUPPRESS
                        || above.get(Option.EMIT_FINAL)
                        || above.get(Option.BUFFERED)
                        || (above.operator() == Operator.STREAM_JOIN && above.get(Option.JOIN) != Option.JoinKind.INNER)
                        || isBelowHeldResults(above));
    }
}
