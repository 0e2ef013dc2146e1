package io.millrace.dsl;

import io.millrace.operator.StoredView;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import io.millrace.operator.join.JoinKind;
import io.millrace.operator.join.TableJoin;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.StateStore;
import org.jspecify.annotations.Nullable;

/** Joins two tables on their key. */
final class TableTableJoins {
    private static final String MERGE = "KTABLE-MERGE-";

    private TableTableJoins() {}

    /** {@code materialization} is null if the user passed no options for a store. */
    static <K, L, R, VOut> KTable<K, VOut> join(
            JoinKind kind,
            DslTable<K, L> left,
            KTable<K, R> other,
            ValueJoiner<? super L, ? super R, ? extends VOut> joiner,
            Named named,
            @Nullable Materialization<K, VOut, ?> materialization) {
        DslTable<K, R> right = (DslTable<K, R>) Objects.requireNonNull(other, "other must not be null");
        Objects.requireNonNull(joiner, "joiner must not be null");
        String name = Names.of(Objects.requireNonNull(named, "joinName must not be null"));
        Dsl dsl = left.dsl;
        Materialization<K, VOut, ?> store = materialization == null
                ? Materialization.<K, VOut, StateStore>defaults(dsl)
                : materialization.orNamed(MERGE);
        store.inheriting(left.keySerde, null);
        dsl.copartition(List.of(left.node, right.node));

        // A deletion on a side that needs no partner matters only if there was a row.
        if (kind != JoinKind.INNER) {
            left.origin.sendOldValues(true);
        }
        if (kind == JoinKind.OUTER) {
            right.origin.sendOldValues(true);
        }
        String storeName = materialization == null ? null : store.name();
        TableOutput output = new TableOutput(storeName);
        TableJoin<K, L, R, VOut> join = new TableJoin<>(kind, left.origin.view(), right.origin.view(), joiner, output);

        String mergeName = dsl.names.node(name, MERGE);
        DslNode leftSide = dsl.operator(
                        dsl.names.node(name, "-join-this", "KTABLE-JOINTHIS-"), List.of(left.node), join.left())
                .using(join.rightTable().stores());
        DslNode rightSide = dsl.operator(
                        dsl.names.node(name, "-join-other", "KTABLE-JOINOTHER-"), List.of(right.node), join.right())
                .using(join.leftTable().stores());
        DslNode merge = dsl.operator(mergeName, List.of(leftSide, rightSide), join.merge());
        if (materialization != null) {
            merge.bringing(store.keyValueStore());
        }

        dsl.beforeWriting(() -> merge.findDownstream(below -> below.has(DslNode.Trait.READS_OLD_VALUES))
                .ifPresent(below -> output.requireExactOldValues()));
        TableOrigin<K, VOut> origin = new TableOrigin<>() {
            @Override
            public TableView<K, VOut> view() {
                return output.isStored() ? new StoredView<>(output.store(), store.isVersioned()) : join;
            }

            @Override
            public boolean sendOldValues(boolean evenIfStoreNeeded) {
                left.origin.sendOldValues(true);
                right.origin.sendOldValues(true);
                output.sendOldValues();
                return true;
            }
        };
        return new DslTable<>(dsl, merge, store.keySerde(), store.valueSerde(), origin, store.isVersioned(), storeName);
    }
}
