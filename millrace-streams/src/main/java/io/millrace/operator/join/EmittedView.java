package io.millrace.operator.join;

import io.millrace.node.OperatorContext;
import io.millrace.operator.TableView;
import io.millrace.state.KeyValueRows;
import io.millrace.state.RowBacked;
import io.millrace.state.Rows;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * Looks rows up as a table's changes have told of them, which is without the updates that caches still hold.
 *
 * <p>A join that acts on a held update may never hear of it: a row that comes and goes within a cache emits nothing. And
 * of two tables that both hold an update, each would take the other's as already joined.
 */
final class EmittedView<K, V> {
    private final TableView.Lookup<K, V> latest;
    private final List<Rows<?>> stores = new ArrayList<>();

    EmittedView(TableView<K, V> table, OperatorContext<?, ?> context) {
        this.latest = table.open(context);
        for (String store : table.stores()) {
            RowBacked<?, ?, ?> opened = context.<Object, Object, KeyValueRows>rowStore(store);
            stores.add(opened.rows());
        }
    }

    /** Whether any row may differ from its {@link #latest} state. */
    boolean isBehind() {
        for (int i = 0; i < stores.size(); i++) {
            if (stores.get(i).holdsUpdates()) {
                return true;
            }
        }
        return false;
    }

    @Nullable
    ValueAndTimestamp<V> get(K key, Headers headers) {
        hideHeldUpdates(true);
        try {
            return latest.get(key, headers);
        } finally {
            hideHeldUpdates(false);
        }
    }

    /** A held update that this finds is sure to be emitted, so the join also hears of whatever replaces it. */
    @Nullable
    ValueAndTimestamp<V> latest(K key, Headers headers) {
        pinHeldUpdates(true);
        try {
            return latest.get(key, headers);
        } finally {
            pinHeldUpdates(false);
        }
    }

    void close() {
        latest.close();
    }

    private void hideHeldUpdates(boolean hidden) {
        for (int i = 0; i < stores.size(); i++) {
            stores.get(i).hideHeldUpdates(hidden);
        }
    }

    private void pinHeldUpdates(boolean pinned) {
        for (int i = 0; i < stores.size(); i++) {
            stores.get(i).pinHeldUpdates(pinned);
        }
    }
}
