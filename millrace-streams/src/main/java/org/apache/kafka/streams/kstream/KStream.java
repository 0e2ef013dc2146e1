package org.apache.kafka.streams.kstream;

import io.millrace.compat.BinaryOnly;
import io.millrace.compat.RemovedFromKStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * An unbounded sequence of records, each an event of its own. Operators describe a topology and return the next stream;
 * a stream may feed any number of them. After an operator that may change keys, the next one that works by key first
 * sends the records through an internal repartition topic.
 */
public interface KStream<K, V> extends RemovedFromKStream<K, V, BinaryOnly<K, V>> {
    /** See {@link #filter(Predicate, Named)}. */
    default KStream<K, V> filter(Predicate<? super K, ? super V> predicate) {
        return filter(predicate, Named.generated());
    }

    /** Keeps the records that match. */
    KStream<K, V> filter(Predicate<? super K, ? super V> predicate, Named named);

    /** The opposite of {@link #filter(Predicate, Named)}. */
    default KStream<K, V> filterNot(Predicate<? super K, ? super V> predicate) {
        return filter(Adapters.not(predicate), Named.generated());
    }

    /** The opposite of {@link #filter(Predicate, Named)}. */
    default KStream<K, V> filterNot(Predicate<? super K, ? super V> predicate, Named named) {
        return filter(Adapters.not(predicate), named);
    }

    /** See {@link #selectKey(KeyValueMapper, Named)}. */
    default <KOut> KStream<KOut, V> selectKey(KeyValueMapper<? super K, ? super V, ? extends KOut> mapper) {
        return selectKey(mapper, Named.generated());
    }

    /** Gives each record a new key. */
    <KOut> KStream<KOut, V> selectKey(KeyValueMapper<? super K, ? super V, ? extends KOut> mapper, Named named);

    /** See {@link #mapValues(ValueMapperWithKey, Named)}. */
    default <VOut> KStream<K, VOut> mapValues(ValueMapper<? super V, ? extends VOut> mapper) {
        return mapValues(Adapters.withKey(mapper), Named.generated());
    }

    /** See {@link #mapValues(ValueMapperWithKey, Named)}. */
    default <VOut> KStream<K, VOut> mapValues(ValueMapper<? super V, ? extends VOut> mapper, Named named) {
        return mapValues(Adapters.withKey(mapper), named);
    }

    /** See {@link #mapValues(ValueMapperWithKey, Named)}. */
    default <VOut> KStream<K, VOut> mapValues(ValueMapperWithKey<? super K, ? super V, ? extends VOut> mapper) {
        return mapValues(mapper, Named.generated());
    }

    /** Gives each record a new value. The key stays, so this never causes a repartition. */
    <VOut> KStream<K, VOut> mapValues(ValueMapperWithKey<? super K, ? super V, ? extends VOut> mapper, Named named);

    /** See {@link #map(KeyValueMapper, Named)}. */
    default <KOut, VOut> KStream<KOut, VOut> map(
            KeyValueMapper<? super K, ? super V, ? extends KeyValue<? extends KOut, ? extends VOut>> mapper) {
        return map(mapper, Named.generated());
    }

    /** Replaces each record's key and value. The mapper must not return null. */
    <KOut, VOut> KStream<KOut, VOut> map(
            KeyValueMapper<? super K, ? super V, ? extends KeyValue<? extends KOut, ? extends VOut>> mapper,
            Named named);

    /** See {@link #flatMap(KeyValueMapper, Named)}. */
    default <KOut, VOut> KStream<KOut, VOut> flatMap(
            KeyValueMapper<? super K, ? super V, ? extends Iterable<? extends KeyValue<? extends KOut, ? extends VOut>>>
                    mapper) {
        return flatMap(mapper, Named.generated());
    }

    /** Replaces each record with any number of records. The mapper must not return null. */
    <KR, VOut> KStream<KR, VOut> flatMap(
            KeyValueMapper<? super K, ? super V, ? extends Iterable<? extends KeyValue<? extends KR, ? extends VOut>>>
                    mapper,
            Named named);

    /** See {@link #flatMapValues(ValueMapperWithKey, Named)}. */
    default <VOut> KStream<K, VOut> flatMapValues(ValueMapper<? super V, ? extends Iterable<? extends VOut>> mapper) {
        return flatMapValues(Adapters.withKey(mapper), Named.generated());
    }

    /** See {@link #flatMapValues(ValueMapperWithKey, Named)}. */
    default <VOut> KStream<K, VOut> flatMapValues(
            ValueMapper<? super V, ? extends Iterable<? extends VOut>> mapper, Named named) {
        return flatMapValues(Adapters.withKey(mapper), named);
    }

    /** See {@link #flatMapValues(ValueMapperWithKey, Named)}. */
    default <VOut> KStream<K, VOut> flatMapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends Iterable<? extends VOut>> mapper) {
        return flatMapValues(mapper, Named.generated());
    }

    /** Replaces each record with one per value returned. The key stays, so this never causes a repartition. */
    <VOut> KStream<K, VOut> flatMapValues(
            ValueMapperWithKey<? super K, ? super V, ? extends Iterable<? extends VOut>> mapper, Named named);

    /** Writes each record as a line of text, for debugging. */
    void print(Printed<K, V> printed);

    /** See {@link #foreach(ForeachAction, Named)}. */
    default void foreach(ForeachAction<? super K, ? super V> action) {
        foreach(action, Named.generated());
    }

    /** Runs the action on each record and sends nothing on. */
    void foreach(ForeachAction<? super K, ? super V> action, Named named);

    /** See {@link #peek(ForeachAction, Named)}. */
    default KStream<K, V> peek(ForeachAction<? super K, ? super V> action) {
        return peek(action, Named.generated());
    }

    /** Runs the action on each record and sends the record on. */
    KStream<K, V> peek(ForeachAction<? super K, ? super V> action, Named named);

    /** See {@link #split(Named)}. */
    default BranchedKStream<K, V> split() {
        return split(Named.generated());
    }

    /** Starts dividing the stream into branches. The name is the prefix of theirs. */
    BranchedKStream<K, V> split(Named named);

    /** See {@link #merge(KStream, Named)}. */
    default KStream<K, V> merge(KStream<K, V> otherStream) {
        return merge(otherStream, Named.generated());
    }

    /** Interleaves two streams, keeping the order within each. */
    KStream<K, V> merge(KStream<K, V> otherStream, Named named);

    /** See {@link #repartition(Repartitioned)}. */
    default KStream<K, V> repartition() {
        return repartition(Repartitioned.defaults());
    }

    /** Sends the records through an internal topic, which is created and purged for you. */
    KStream<K, V> repartition(Repartitioned<K, V> repartitioned);

    /** See {@link #to(String, Produced)}. */
    default void to(String topic) {
        to(topic, Produced.defaults());
    }

    /** Writes the records to a topic, which you create. */
    void to(String topic, Produced<K, V> produced);

    /** See {@link #to(TopicNameExtractor, Produced)}. */
    default void to(TopicNameExtractor<K, V> topicExtractor) {
        to(topicExtractor, Produced.defaults());
    }

    /** Writes each record to the topic that the extractor names. You create the topics. */
    void to(TopicNameExtractor<K, V> topicExtractor, Produced<K, V> produced);

    /** See {@link #toTable(Named, Materialized)}. */
    default KTable<K, V> toTable() {
        return toTable(Named.generated(), Materialized.defaults());
    }

    /** See {@link #toTable(Named, Materialized)}. */
    default KTable<K, V> toTable(Named named) {
        return toTable(named, Materialized.defaults());
    }

    /** See {@link #toTable(Named, Materialized)}. */
    default KTable<K, V> toTable(Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return toTable(Named.generated(), materialized);
    }

    /** Reads each record as the new value of its key. A null value deletes the row, and a null key is dropped. */
    KTable<K, V> toTable(Named named, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized);

    /** See {@link #groupByKey(Grouped)}. */
    default KGroupedStream<K, V> groupByKey() {
        return groupByKey(Grouped.defaults());
    }

    /** Groups by the current key, ready to aggregate. */
    KGroupedStream<K, V> groupByKey(Grouped<K, V> grouped);

    /** See {@link #groupBy(KeyValueMapper, Grouped)}. */
    default <KOut> KGroupedStream<KOut, V> groupBy(KeyValueMapper<? super K, ? super V, KOut> keySelector) {
        return groupBy(keySelector, Grouped.defaults());
    }

    /** Groups by a new key, which costs a repartition. If the key stays the same, use {@link #groupByKey()}. */
    <KOut> KGroupedStream<KOut, V> groupBy(
            KeyValueMapper<? super K, ? super V, KOut> keySelector, Grouped<KOut, V> grouped);

    /** See {@link #join(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> join(
            KStream<K, VRight> otherStream,
            ValueJoiner<? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows) {
        return join(otherStream, Adapters.withKey(joiner), windows, StreamJoined.defaults());
    }

    /** See {@link #join(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> join(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows) {
        return join(otherStream, joiner, windows, StreamJoined.defaults());
    }

    /** See {@link #join(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> join(
            KStream<K, VRight> otherStream,
            ValueJoiner<? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined) {
        return join(otherStream, Adapters.withKey(joiner), windows, streamJoined);
    }

    /**
     * Joins every two records that have the same key and are close enough in time. Records with a null key or value are
     * dropped. Both streams must be partitioned alike.
     */
    <VRight, VOut> KStream<K, VOut> join(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined);

    /** See {@link #leftJoin(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> leftJoin(
            KStream<K, VRight> otherStream,
            ValueJoiner<? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows) {
        return leftJoin(otherStream, Adapters.withKey(joiner), windows, StreamJoined.defaults());
    }

    /** See {@link #leftJoin(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> leftJoin(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows) {
        return leftJoin(otherStream, joiner, windows, StreamJoined.defaults());
    }

    /** See {@link #leftJoin(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> leftJoin(
            KStream<K, VRight> otherStream,
            ValueJoiner<? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined) {
        return leftJoin(otherStream, Adapters.withKey(joiner), windows, streamJoined);
    }

    /**
     * As the inner join of two streams, but a record of this stream that finds no partner is joined with null when its
     * window closes.
     */
    <VRight, VOut> KStream<K, VOut> leftJoin(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined);

    /** See {@link #outerJoin(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> outerJoin(
            KStream<K, VRight> otherStream,
            ValueJoiner<? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows) {
        return outerJoin(otherStream, Adapters.withKey(joiner), windows, StreamJoined.defaults());
    }

    /** See {@link #outerJoin(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> outerJoin(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows) {
        return outerJoin(otherStream, joiner, windows, StreamJoined.defaults());
    }

    /** See {@link #outerJoin(KStream, ValueJoinerWithKey, JoinWindows, StreamJoined)}. */
    default <VRight, VOut> KStream<K, VOut> outerJoin(
            KStream<K, VRight> otherStream,
            ValueJoiner<? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined) {
        return outerJoin(otherStream, Adapters.withKey(joiner), windows, streamJoined);
    }

    /**
     * As the inner join of two streams, but a record of either that finds no partner is joined with null when its
     * window closes.
     */
    <VRight, VOut> KStream<K, VOut> outerJoin(
            KStream<K, VRight> otherStream,
            ValueJoinerWithKey<? super K, ? super V, ? super VRight, ? extends VOut> joiner,
            JoinWindows windows,
            StreamJoined<K, V, VRight> streamJoined);

    /** See {@link #join(KTable, ValueJoinerWithKey, Joined)}. */
    default <TableValue, VOut> KStream<K, VOut> join(
            KTable<K, TableValue> table, ValueJoiner<? super V, ? super TableValue, ? extends VOut> joiner) {
        return join(table, Adapters.withKey(joiner), Joined.defaults());
    }

    /** See {@link #join(KTable, ValueJoinerWithKey, Joined)}. */
    default <TableValue, VOut> KStream<K, VOut> join(
            KTable<K, TableValue> table,
            ValueJoinerWithKey<? super K, ? super V, ? super TableValue, ? extends VOut> joiner) {
        return join(table, joiner, Joined.defaults());
    }

    /** See {@link #join(KTable, ValueJoinerWithKey, Joined)}. */
    default <TableValue, VOut> KStream<K, VOut> join(
            KTable<K, TableValue> table,
            ValueJoiner<? super V, ? super TableValue, ? extends VOut> joiner,
            Joined<K, V, TableValue> joined) {
        return join(table, Adapters.withKey(joiner), joined);
    }

    /**
     * Joins each record with the table's row for its key, and drops it if there is none. Changes of the table emit
     * nothing. A versioned table is read as of the record's timestamp. Both sides must be partitioned alike.
     */
    <TableValue, VOut> KStream<K, VOut> join(
            KTable<K, TableValue> table,
            ValueJoinerWithKey<? super K, ? super V, ? super TableValue, ? extends VOut> joiner,
            Joined<K, V, TableValue> joined);

    /** See {@link #leftJoin(KTable, ValueJoinerWithKey, Joined)}. */
    default <VTable, VOut> KStream<K, VOut> leftJoin(
            KTable<K, VTable> table, ValueJoiner<? super V, ? super VTable, ? extends VOut> joiner) {
        return leftJoin(table, Adapters.withKey(joiner), Joined.defaults());
    }

    /** See {@link #leftJoin(KTable, ValueJoinerWithKey, Joined)}. */
    default <VTable, VOut> KStream<K, VOut> leftJoin(
            KTable<K, VTable> table, ValueJoinerWithKey<? super K, ? super V, ? super VTable, ? extends VOut> joiner) {
        return leftJoin(table, joiner, Joined.defaults());
    }

    /** See {@link #leftJoin(KTable, ValueJoinerWithKey, Joined)}. */
    default <VTable, VOut> KStream<K, VOut> leftJoin(
            KTable<K, VTable> table,
            ValueJoiner<? super V, ? super VTable, ? extends VOut> joiner,
            Joined<K, V, VTable> joined) {
        return leftJoin(table, Adapters.withKey(joiner), joined);
    }

    /** As the inner join with a table, but a record without a row is joined with null. */
    <VTable, VOut> KStream<K, VOut> leftJoin(
            KTable<K, VTable> table,
            ValueJoinerWithKey<? super K, ? super V, ? super VTable, ? extends VOut> joiner,
            Joined<K, V, VTable> joined);

    /** See {@link #join(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}. */
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> join(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoiner<? super V, ? super GlobalValue, ? extends VOut> joiner) {
        return join(globalTable, keySelector, Adapters.withBothKeys(joiner), Named.generated());
    }

    /**
     * A join with a global table whose joiner sees the stream record's key.
     *
     * @deprecated use {@link #join(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}
     */
    @Deprecated
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> join(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithKey<? super K, ? super V, ? super GlobalValue, ? extends VOut> joiner) {
        return join(globalTable, keySelector, Adapters.withBothKeys(joiner), Named.generated());
    }

    /** See {@link #join(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}. */
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> join(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithStreamAndMappedKey<
                            ? super K, ? super GlobalKey, ? super V, ? super GlobalValue, ? extends VOut>
                    joiner) {
        return join(globalTable, keySelector, joiner, Named.generated());
    }

    /** See {@link #join(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}. */
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> join(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoiner<? super V, ? super GlobalValue, ? extends VOut> joiner,
            Named named) {
        return join(globalTable, keySelector, Adapters.withBothKeys(joiner), named);
    }

    /**
     * A join with a global table whose joiner sees the stream record's key.
     *
     * @deprecated use {@link #join(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}
     */
    @Deprecated
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> join(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithKey<? super K, ? super V, ? super GlobalValue, ? extends VOut> joiner,
            Named named) {
        return join(globalTable, keySelector, Adapters.withBothKeys(joiner), named);
    }

    /**
     * Joins each record with the global table's current row for the selected key, and drops it if there is none. The
     * stream may be partitioned in any way, and keeps its keys.
     */
    <GlobalKey, GlobalValue, VOut> KStream<K, VOut> join(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithStreamAndMappedKey<
                            ? super K, ? super GlobalKey, ? super V, ? super GlobalValue, ? extends VOut>
                    joiner,
            Named named);

    /** See {@link #leftJoin(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}. */
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> leftJoin(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoiner<? super V, ? super GlobalValue, ? extends VOut> joiner) {
        return leftJoin(globalTable, keySelector, Adapters.withBothKeys(joiner), Named.generated());
    }

    /**
     * A join with a global table whose joiner sees the stream record's key.
     *
     * @deprecated use {@link #leftJoin(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}
     */
    @Deprecated
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> leftJoin(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithKey<? super K, ? super V, ? super GlobalValue, ? extends VOut> joiner) {
        return leftJoin(globalTable, keySelector, Adapters.withBothKeys(joiner), Named.generated());
    }

    /** See {@link #leftJoin(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}. */
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> leftJoin(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithStreamAndMappedKey<
                            ? super K, ? super GlobalKey, ? super V, ? super GlobalValue, ? extends VOut>
                    joiner) {
        return leftJoin(globalTable, keySelector, joiner, Named.generated());
    }

    /** See {@link #leftJoin(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}. */
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> leftJoin(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoiner<? super V, ? super GlobalValue, ? extends VOut> joiner,
            Named named) {
        return leftJoin(globalTable, keySelector, Adapters.withBothKeys(joiner), named);
    }

    /**
     * A join with a global table whose joiner sees the stream record's key.
     *
     * @deprecated use {@link #leftJoin(GlobalKTable, KeyValueMapper, ValueJoinerWithStreamAndMappedKey, Named)}
     */
    @Deprecated
    default <GlobalKey, GlobalValue, VOut> KStream<K, VOut> leftJoin(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithKey<? super K, ? super V, ? super GlobalValue, ? extends VOut> joiner,
            Named named) {
        return leftJoin(globalTable, keySelector, Adapters.withBothKeys(joiner), named);
    }

    /** As the inner join with a global table, but a record without a row is joined with null. */
    <GlobalKey, GlobalValue, VOut> KStream<K, VOut> leftJoin(
            GlobalKTable<GlobalKey, GlobalValue> globalTable,
            KeyValueMapper<? super K, ? super V, ? extends GlobalKey> keySelector,
            ValueJoinerWithStreamAndMappedKey<
                            ? super K, ? super GlobalKey, ? super V, ? super GlobalValue, ? extends VOut>
                    joiner,
            Named named);

    /** See {@link #process(ProcessorSupplier, Named, String...)}. */
    default <KOut, VOut> KStream<KOut, VOut> process(
            ProcessorSupplier<? super K, ? super V, ? extends KOut, ? extends VOut> processorSupplier,
            String... stateStoreNames) {
        return process(processorSupplier, Named.generated(), stateStoreNames);
    }

    /**
     * Runs a processor of your own, which may change keys. It can use the named stores, which must have been added to
     * the builder, and those that its supplier provides. Its input is not repartitioned for it.
     */
    <KOut, VOut> KStream<KOut, VOut> process(
            ProcessorSupplier<? super K, ? super V, ? extends KOut, ? extends VOut> processorSupplier,
            Named named,
            String... stateStoreNames);

    /** See {@link #processValues(FixedKeyProcessorSupplier, Named, String...)}. */
    default <VOut> KStream<K, VOut> processValues(
            FixedKeyProcessorSupplier<? super K, ? super V, ? extends VOut> processorSupplier,
            String... stateStoreNames) {
        return processValues(processorSupplier, Named.generated(), stateStoreNames);
    }

    /**
     * As {@link #process(ProcessorSupplier, Named, String...)}, but keys cannot change, so this never causes a
     * repartition.
     */
    <VOut> KStream<K, VOut> processValues(
            FixedKeyProcessorSupplier<? super K, ? super V, ? extends VOut> processorSupplier,
            Named named,
            String... stateStoreNames);
}
