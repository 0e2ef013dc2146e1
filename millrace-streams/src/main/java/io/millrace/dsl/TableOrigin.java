package io.millrace.dsl;

import io.millrace.operator.StoredView;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import java.util.function.Supplier;

/** What operators further down can ask of the step that produces a table. Either request may give it a store. */
interface TableOrigin<K, V> {
    TableView<K, V> view();

    /**
     * Asks for the old value in every change.
     *
     * @param evenIfStoreNeeded whether that is worth a store which the table would not have otherwise
     * @return whether old values will be sent
     */
    boolean sendOldValues(boolean evenIfStoreNeeded);

    /** A table that has a store in any case. */
    static <K, V> TableOrigin<K, V> stored(TableOutput output, TableView<K, V> view) {
        return new TableOrigin<>() {
            @Override
            public TableView<K, V> view() {
                return view;
            }

            @Override
            public boolean sendOldValues(boolean evenIfStoreNeeded) {
                output.sendOldValues();
                return true;
            }
        };
    }

    /** A table that only a store can answer for. It has one if the user named it, or once something asks. */
    static <K, V> TableOrigin<K, V> storedOnDemand(DslNode node, TableOutput output, Materialization<K, V, ?> store) {
        Runnable materialize = () -> {
            if (!output.isStored()) {
                output.storeIn(store.name());
                node.bringing(store.keyValueStore());
            }
        };
        store.reportIfUnnamed();
        if (store.givenName() != null) {
            materialize.run();
        }
        return new TableOrigin<>() {
            @Override
            public TableView<K, V> view() {
                materialize.run();
                return new StoredView<>(store.name(), store.isVersioned());
            }

            @Override
            public boolean sendOldValues(boolean evenIfStoreNeeded) {
                if (evenIfStoreNeeded || output.isStored()) {
                    materialize.run();
                    output.sendOldValues();
                }
                return output.sendsOldValues();
            }
        };
    }

    /** A table without a store, whose rows and old values are worked out from its parent's. */
    static <K, V> TableOrigin<K, V> derived(
            TableOutput output, TableOrigin<?, ?> parent, Supplier<TableView<K, V>> view) {
        return new TableOrigin<>() {
            @Override
            public TableView<K, V> view() {
                return view.get();
            }

            @Override
            public boolean sendOldValues(boolean evenIfStoreNeeded) {
                if (parent.sendOldValues(evenIfStoreNeeded)) {
                    output.sendOldValues();
                }
                return output.sendsOldValues();
            }
        };
    }
}
