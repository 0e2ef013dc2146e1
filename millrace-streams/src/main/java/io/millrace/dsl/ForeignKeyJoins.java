package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import io.millrace.operator.join.ForeignKeyJoin;
import io.millrace.operator.join.JoinKind;
import io.millrace.operator.join.Response;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** Joins each row of a table with the row of another that it points at. */
final class ForeignKeyJoins {
    private static final String PREFIX = "KTABLE-FK-JOIN-SUBSCRIPTION-";
    private static final String REGISTRATION = PREFIX + "REGISTRATION-";
    private static final String PROCESSOR = PREFIX + "PROCESSOR-";
    private static final String OUTPUT = "KTABLE-FK-JOIN-OUTPUT-";

    private ForeignKeyJoins() {}

    static <K, L, F, R, VOut> KTable<K, VOut> join(
            JoinKind kind,
            DslTable<K, L> left,
            KTable<F, R> other,
            BiFunction<? super K, ? super L, ? extends F> foreignKeyExtractor,
            ValueJoiner<? super L, ? super R, ? extends VOut> joiner,
            TableJoined<K, F> tableJoined,
            Materialized<K, VOut, KeyValueStore<Bytes, byte[]>> materialized) {
        DslTable<F, R> right = (DslTable<F, R>) Objects.requireNonNull(other, "foreignKeyTable must not be null");
        Objects.requireNonNull(foreignKeyExtractor, "foreignKeyExtractor must not be null");
        Objects.requireNonNull(joiner, "joiner must not be null");
        Dsl dsl = left.dsl;
        Options<K, F> options = new Options<>(dsl, tableJoined);
        Materialization<K, VOut, ?> result = new Materialization<>(dsl, materialized).inheriting(left.keySerde, null);
        left.origin.sendOldValues(true);
        right.origin.sendOldValues(true);

        String topic = options.topic("-subscription-registration", REGISTRATION);
        String subscriberName = options.name("-subscription-registration-processor", REGISTRATION);
        TopicHop subscriptions = options.hop(topic, "-subscription-registration");
        DslStore store = options.store();
        ForeignKeyJoin<K, L, F, R, VOut> join = new ForeignKeyJoin<>(
                kind,
                left.origin.view(),
                right.origin.view(),
                foreignKeyExtractor,
                joiner,
                topic,
                store.name(),
                left.keySerde,
                left.valueSerde,
                right.keySerde);

        DslNode subscriber = dsl.operator(subscriberName, List.of(left.node), join.subscribe())
                .with(Trait.READS_OLD_VALUES);
        DslNode subscribed = subscriptions.addBelow(
                dsl, List.of(subscriber), right.keySerde, Serdes.ByteArray(), options.toRightRow());
        dsl.copartition(List.of(right.node, subscribed));
        DslNode keeper = dsl.operator(
                        options.name("-subscription-receive", PROCESSOR), List.of(subscribed), join.keepSubscriptions())
                .bringing(store);
        DslNode answerer = dsl.operator(
                        options.name("-subscription-join-foreign", PROCESSOR),
                        List.of(keeper),
                        join.answerSubscriptions())
                .using(join.rightTable().stores());
        DslNode announcer = dsl.operator(
                        options.name("-foreign-join-subscription", PROCESSOR),
                        List.of(right.node),
                        join.announceChanges())
                .bringing(store);

        DslNode answered = options.hop(
                        options.topic("-subscription-response", PREFIX + "RESPONSE-"), "-subscription-response")
                .addBelow(
                        dsl,
                        List.of(answerer, announcer),
                        left.keySerde,
                        Response.serde(right.valueSerde),
                        options.<R>toLeftRow());
        dsl.copartition(List.of(left.node, answered));
        DslNode resolver = dsl.operator(
                        options.name("-subscription-response-resolver", PREFIX + "RESPONSE-RESOLVER-PROCESSOR-"),
                        List.of(answered),
                        join.resolve())
                .using(join.leftTable().stores());
        DslTable<K, VOut> stored = DslTable.of(dsl, options.name("-result", OUTPUT), resolver, result.orNamed(OUTPUT));
        // As in Kafka Streams, a key serde that was given for the store goes no further.
        return new DslTable<>(
                dsl, stored.node, left.keySerde, stored.valueSerde, stored.origin, stored.versioned, result.name());
    }

    private static final class Options<K, F> extends TableJoined<K, F> {
        private final Dsl dsl;

        Options(Dsl dsl, TableJoined<K, F> given) {
            super(given);
            this.dsl = dsl;
        }

        String name(String suffix, String prefix) {
            return dsl.names.node(name, suffix, prefix);
        }

        String topic(String suffix, String prefix) {
            return name(suffix, prefix) + "-topic";
        }

        TopicHop hop(String topic, String suffix) {
            return new TopicHop(
                    topic, name(suffix + "-sink", "KTABLE-SINK-"), name(suffix + "-source", "KTABLE-SOURCE-"));
        }

        DslStore store() {
            String store = name("-subscription-store", PREFIX + "STATE-STORE-");

            return new DslStore(
                    dsl,
                    store,
                    null,
                    (suppliers, format) -> Stores.timestampedKeyValueStoreWithHeadersBuilder(
                            suppliers.keyValueStore(new DslKeyValueParams(store, format)),
                            Serdes.ByteArray(),
                            Serdes.ByteArray()));
        }

        @Nullable
        StreamPartitioner<F, byte[]> toRightRow() {
            return otherPartitioner == null ? null : new ByKey<>(otherPartitioner);
        }

        <R> StreamPartitioner<K, Response<R>> toLeftRow() {
            return partitioner == null ? Response.toSubscriber() : new ByKey<>(partitioner);
        }
    }

    /** Sends a message to the partition in which the user's partitioner keeps the row of that key. */
    private record ByKey<K, V>(StreamPartitioner<K, Void> rows) implements StreamPartitioner<K, V> {
        @Override
        @SuppressWarnings("removal") // The interface still requires it.
        public Optional<Set<Integer>> partitions(String topic, K key, V value, int partitionCount) {
            return partitions(topic, key, value, new RecordHeaders(), partitionCount);
        }

        @Override
        public Optional<Set<Integer>> partitions(String topic, K key, V value, Headers headers, int partitionCount) {
            Optional<Set<Integer>> chosen = rows.partitions(topic, key, null, headers, partitionCount);
            if (chosen.isPresent() && chosen.get().size() != 1) {
                throw new IllegalArgumentException(
                        "The StreamPartitioner of a foreign-key join must choose exactly one partition.");
            }
            return chosen;
        }
    }
}
