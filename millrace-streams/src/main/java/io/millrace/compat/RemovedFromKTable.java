package io.millrace.compat;

import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.KeyValueStore;

/** The methods of {@link KTable} that Kafka Streams 4.0 removed. */
public interface RemovedFromKTable<K, V> {
    /**
     * An inner join on a foreign key, whose topics and nodes take this name.
     *
     * @deprecated Use the form that takes {@link TableJoined#as}.
     */
    @Deprecated
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other, Function<V, KO> foreignKeyExtractor, ValueJoiner<V, VO, VR> joiner, Named named) {
        return table().join(other, foreignKeyExtractor, joiner, this.<KO>joined(named));
    }

    /**
     * An inner join on a foreign key, whose topics and nodes take this name, with a store for the result.
     *
     * @deprecated Use the form that takes {@link TableJoined#as}.
     */
    @Deprecated
    default <VR, KO, VO> KTable<K, VR> join(
            KTable<KO, VO> other,
            Function<V, KO> foreignKeyExtractor,
            ValueJoiner<V, VO, VR> joiner,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return table().join(other, foreignKeyExtractor, joiner, this.<KO>joined(named), materialized);
    }

    /**
     * A left join on a foreign key, whose topics and nodes take this name.
     *
     * @deprecated Use the form that takes {@link TableJoined#as}.
     */
    @Deprecated
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other, Function<V, KO> foreignKeyExtractor, ValueJoiner<V, VO, VR> joiner, Named named) {
        return table().leftJoin(other, foreignKeyExtractor, joiner, this.<KO>joined(named));
    }

    /**
     * A left join on a foreign key, whose topics and nodes take this name, with a store for the result.
     *
     * @deprecated Use the form that takes {@link TableJoined#as}.
     */
    @Deprecated
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other,
            Function<V, KO> foreignKeyExtractor,
            ValueJoiner<V, VO, VR> joiner,
            Named named,
            Materialized<K, VR, KeyValueStore<Bytes, byte[]>> materialized) {
        return table().leftJoin(other, foreignKeyExtractor, joiner, this.<KO>joined(named), materialized);
    }

    private KTable<K, V> table() {
        return (KTable<K, V>) this;
    }

    private <KO> TableJoined<K, KO> joined(Named named) {
        return TableJoined.as(Name.of(named));
    }
}
