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
        return ((KTable<K, V>) this).join(other, foreignKeyExtractor, joiner, TableJoined.<K, KO>as(Name.of(named)));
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
        return ((KTable<K, V>) this)
                .join(other, foreignKeyExtractor, joiner, TableJoined.<K, KO>as(Name.of(named)), materialized);
    }

    /**
     * A left join on a foreign key, whose topics and nodes take this name.
     *
     * @deprecated Use the form that takes {@link TableJoined#as}.
     */
    @Deprecated
    default <VR, KO, VO> KTable<K, VR> leftJoin(
            KTable<KO, VO> other, Function<V, KO> foreignKeyExtractor, ValueJoiner<V, VO, VR> joiner, Named named) {
        return ((KTable<K, V>) this)
                .leftJoin(other, foreignKeyExtractor, joiner, TableJoined.<K, KO>as(Name.of(named)));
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
        return ((KTable<K, V>) this)
                .leftJoin(other, foreignKeyExtractor, joiner, TableJoined.<K, KO>as(Name.of(named)), materialized);
    }
}
