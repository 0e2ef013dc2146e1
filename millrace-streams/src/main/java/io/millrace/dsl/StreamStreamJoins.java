package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import io.millrace.node.OperatorFactory;
import io.millrace.operator.StreamOperators;
import io.millrace.operator.join.JoinKind;
import io.millrace.operator.join.WindowJoin;
import io.millrace.state.Lifetime;
import io.millrace.state.typed.StoreBuilders;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.jspecify.annotations.Nullable;

/** Joins two streams within a window. */
final class StreamStreamJoins {
    private static final String WINDOWED = "KSTREAM-WINDOWED-";

    private StreamStreamJoins() {}

    static <K, L, R, VOut> KStream<K, VOut> join(
            JoinKind kind,
            DslStream<K, L> left,
            DslStream<K, R> right,
            ValueJoinerWithKey<? super K, ? super L, ? super R, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, L, R> streamJoined) {
        Objects.requireNonNull(joiner, "joiner must not be null");
        return new Options<>(
                        streamJoined, left.dsl, new Span(Objects.requireNonNull(windows, "windows must not be null")))
                .join(kind, left, right, joiner);
    }

    private static final class Span extends JoinWindows {
        Span(JoinWindows windows) {
            super(windows);
        }

        /** False for the deprecated windows, whose joins give a record without a partner its result at once. */
        boolean letsRecordsWait() {
            return enableSpuriousResultFix;
        }

        long retentionMs() {
            return size() + gracePeriodMs();
        }

        /** Unless a window reaches both ways, the retention ends while a partner can still come within grace. */
        Lifetime lifetime() {
            long neededMs = Durations.sum(Durations.sum(Math.max(beforeMs, afterMs), gracePeriodMs()), 1);
            return Math.min(beforeMs, afterMs) > 0 ? Lifetime.RETENTION : new Lifetime(neededMs, neededMs);
        }
    }

    private static final class Options<K, L, R> extends StreamJoined<K, L, R> {
        private final Dsl dsl;
        private final Span windows;

        Options(StreamJoined<K, L, R> given, Dsl dsl, Span windows) {
            super(given);
            this.dsl = dsl;
            this.windows = windows;
        }

        <VOut> KStream<K, VOut> join(
                JoinKind kind,
                DslStream<K, L> leftStream,
                DslStream<K, R> rightStream,
                ValueJoinerWithKey<? super K, ? super L, ? super R, ? extends VOut> joiner) {
            DslNode left = leftStream.partitionedByKey(name == null ? null : name + "-left", keySerde, valueSerde).node;
            DslNode right =
                    rightStream.partitionedByKey(name == null ? null : name + "-right", keySerde, otherValueSerde).node;
            dsl.copartition(List.of(left, right));
            if (thisStoreSupplier != null
                    && otherStoreSupplier != null
                    && thisStoreSupplier.name().equals(otherStoreSupplier.name())) {
                throw new StreamsException("The two stores of a join need different names.");
            }

            String leftWindowed = dsl.names.node(name, "-this-windowed", WINDOWED);
            String rightWindowed = dsl.names.node(name, "-other-windowed", WINDOWED);
            String leftSuffix = kind == JoinKind.OUTER ? "-outer-this-join" : "-this-join";
            String rightSuffix = kind == JoinKind.INNER ? "-other-join" : "-outer-other-join";
            String leftGenerated = dsl.names.next(kind == JoinKind.OUTER ? "KSTREAM-OUTERTHIS-" : "KSTREAM-JOINTHIS-");
            String rightGenerated =
                    dsl.names.next(kind == JoinKind.INNER ? "KSTREAM-JOINOTHER-" : "KSTREAM-OUTEROTHER-");
            String mergeName = dsl.names.node(name, "-merge", DslStream.MERGE);

            DslStore leftStore = windowStore(thisStoreSupplier, leftSuffix, leftGenerated, valueSerde);
            DslStore rightStore = windowStore(otherStoreSupplier, rightSuffix, rightGenerated, otherValueSerde);
            DslStore unmatched =
                    kind != JoinKind.INNER && windows.letsRecordsWait() ? unmatchedStore(kind, leftGenerated) : null;
            WindowJoin<K, L, R, VOut> join = new WindowJoin<>(
                    kind,
                    windows,
                    joiner,
                    leftStore.name(),
                    rightStore.name(),
                    unmatched == null ? null : unmatched.name(),
                    keySerde,
                    valueSerde,
                    otherValueSerde);

            DslNode leftMemory =
                    dsl.operator(leftWindowed, List.of(left), join.leftMemory()).bringing(leftStore);
            DslNode rightMemory = dsl.operator(rightWindowed, List.of(right), join.rightMemory())
                    .bringing(rightStore);
            DslNode leftSide = dsl.operator(
                            name == null ? leftGenerated : name + leftSuffix, List.of(leftMemory), join.left())
                    .bringing(rightStore);
            DslNode rightSide = dsl.operator(
                            name == null ? rightGenerated : name + rightSuffix, List.of(rightMemory), join.right())
                    .bringing(leftStore);
            if (unmatched != null) {
                leftSide.bringing(unmatched);
                rightSide.bringing(unmatched);
            }
            DslNode merge = dsl.add(mergeName, List.of(leftSide, rightSide), (node, graph) -> {
                OperatorFactory<?, ?, ?, ?> factory = node.parents.contains(leftMemory)
                        ? join.self(mergeName)
                        : StreamOperators.passThrough().timed(join.timing());
                graph.addOperator(mergeName, factory, node.broughtStores, node.parentNames());
            });

            // Whether both inputs are one stream is known only once sources and repartitions have been merged.
            dsl.beforeWriting(() -> {
                if (dsl.optimizes(StreamsConfig.SINGLE_STORE_SELF_JOIN)
                        && leftMemory.parents.equals(rightMemory.parents)) {
                    dsl.remove(rightSide, List.of());
                    dsl.remove(rightMemory, List.of());
                    dsl.remove(leftSide, List.of(leftMemory));
                    merge.bringing(leftStore);
                }
            });
            return new DslStream<>(
                    dsl, kind == JoinKind.INNER ? merge : merge.with(Trait.TAKES_NULL_KEYS), keySerde, null, false);
        }

        private <V> DslStore windowStore(
                @Nullable WindowBytesStoreSupplier given, String suffix, String generated, @Nullable Serde<V> values) {
            String store = given != null
                    ? fitting(given).name()
                    : (storeName == null ? generated : storeName + suffix) + "-store";
            DslStore builder = store(
                    store,
                    (suppliers, format) -> new StoreBuilders<>(keySerde, values, windows.lifetime())
                            .windowWithHeaders(
                                    given != null
                                            ? given
                                            : suppliers.windowStore(new DslWindowParams(
                                                    store,
                                                    Duration.ofMillis(windows.retentionMs()),
                                                    Duration.ofMillis(windows.size()),
                                                    true,
                                                    EmitStrategy.onWindowUpdate(),
                                                    false,
                                                    format == DslStoreFormat.HEADERS
                                                            ? format
                                                            : DslStoreFormat.PLAIN))));
            // Kafka Streams logs a supplied store whatever the options say, so applications rely on its changelog.
            return given == null || loggingEnabled ? builder : builder.withLoggingEnabled(Map.of());
        }

        private WindowBytesStoreSupplier fitting(WindowBytesStoreSupplier supplier) {
            if (!supplier.retainDuplicates()) {
                throw new StreamsException(
                        "A join's stores must keep duplicates. Create their suppliers with retainDuplicates=true.");
            }
            if (supplier.retentionPeriod() != windows.retentionMs() || supplier.windowSize() != windows.size()) {
                throw new StreamsException(
                        "The join's store '%s' needs a window size of %d ms and a retention of %d ms to match %s."
                                .formatted(supplier.name(), windows.size(), windows.retentionMs(), windows));
            }
            return supplier;
        }

        private DslStore unmatchedStore(JoinKind kind, String leftGenerated) {
            String base = thisStoreSupplier == null ? storeName : thisStoreSupplier.name();
            String store = base == null
                    ? "KSTREAM-OUTERSHARED" + leftGenerated.substring(leftGenerated.lastIndexOf('-')) + "-store"
                    : base + (kind == JoinKind.OUTER ? "-outer" : "-left") + "-shared-join-store";
            return store(
                    store,
                    (suppliers, format) -> Stores.keyValueStoreBuilder(
                            thisStoreSupplier == null || dslStoreSuppliers != null
                                    ? suppliers.keyValueStore(new DslKeyValueParams(store, DslStoreFormat.PLAIN))
                                    : thisStoreSupplier.get().persistent()
                                            ? Stores.persistentKeyValueStore(store)
                                            : Stores.inMemoryKeyValueStore(store),
                            Serdes.ByteArray(),
                            Serdes.ByteArray()));
        }

        private DslStore store(String store, DslStore.Recipe recipe) {
            if (storeName == null) {
                dsl.names.unnamedStore(store, loggingEnabled);
            }
            DslStore builder = new DslStore(dsl, store, dslStoreSuppliers, recipe);
            return loggingEnabled ? builder.withLoggingEnabled(topicConfig) : builder.withLoggingDisabled();
        }
    }
}
