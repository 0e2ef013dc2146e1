package io.millrace.state.typed;

import io.millrace.metrics.TaskMetrics;
import io.millrace.state.InputCursor;
import io.millrace.state.Rows;
import io.millrace.state.StoreCodec;
import io.millrace.state.StoreHost;
import io.millrace.state.StoreSpec;
import io.millrace.support.DefaultSerdes;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.jspecify.annotations.Nullable;

/** What all views of one store have in common: its definition and, once it is open, its rows and serdes. */
final class StoreCore<K, V, R extends Rows<R>> {
    final StoreSpec spec;
    /** What the user puts, which may be more than a persistent supplier of a lesser format keeps. */
    final DslStoreFormat format;
    /** The application's own byte store that holds the rows, if any. */
    final @Nullable StateStore custom;

    private final @Nullable Serde<K> keySerde;
    private final @Nullable Serde<V> valueSerde;
    private final Opener<R> opener;
    private volatile @Nullable Opened<K, V, R> opened;

    StoreCore(
            StoreSpec spec,
            DslStoreFormat format,
            @Nullable StateStore custom,
            @Nullable Serde<K> keySerde,
            @Nullable Serde<V> valueSerde,
            Opener<R> opener) {
        this.spec = spec;
        this.format = format;
        this.custom = custom;
        this.keySerde = keySerde;
        this.valueSerde = valueSerde;
        this.opener = opener;
    }

    void open(StateStoreContext context, StateStore root) {
        boolean standalone = !(context instanceof StoreHost);
        StoreHost host = context instanceof StoreHost given ? given : standIn(context);
        DefaultSerdes defaults = new DefaultSerdes(context::keySerde, context::valueSerde);
        StoreCodec<K, V> codec = face(host.serdeTopic(spec.name()), defaults).codec();
        R rows = opener.open(host, root);
        rows.onExpiredWrite(() -> host.droppedExpired(spec.name()));
        TaskMetrics meters = host.meters();
        Opened<K, V, R> plain = new Opened<>(rows, codec, host, host.input(), standalone);
        opened = meters == null ? plain : MeteredRows.of(plain, spec, meters);
        if (standalone) {
            // A mock context hands out the stores that have registered with it.
            ((StandaloneHost) host).registerOnce(root);
        }
    }

    StoreFace<K, V> face(String serdeTopic, DefaultSerdes defaults) {
        return new StoreFace<>(
                spec.shape().kind(),
                new StoreCodec<>(spec.name(), serdeTopic, defaults.key(keySerde), defaults.value(valueSerde)));
    }

    private StoreHost standIn(StateStoreContext context) {
        boolean wrapsTask = context.recordMetadata().orElse(null) instanceof InputCursor;
        if (wrapsTask && (spec.logging() || spec.shape().persistent())) {
            throw new IllegalArgumentException(
                    "Store %s was given a wrapper of its task's context, through which it can reach neither its changelog nor the disk. Pass init() the context itself."
                            .formatted(spec.name()));
        }
        return new StandaloneHost(context);
    }

    Opened<K, V, R> opened() {
        Opened<K, V, R> current = opened;
        if (current == null) {
            throw new InvalidStateStoreException(
                    "Store %s is not open. Call init() before using it.".formatted(spec.name()));
        }
        return current;
    }

    boolean isOpen() {
        Opened<K, V, R> current = opened;
        return current != null && current.rows.isOpen();
    }

    /** A task closes its stores' rows itself. */
    void close() {
        Opened<K, V, R> current = opened;
        if (current != null && current.standalone) {
            opened = null;
            if (custom != null) {
                custom.close();
            }
            current.host.state().close();
        }
    }

    record Opened<K, V, R>(R rows, StoreCodec<K, V> codec, StoreHost host, InputCursor input, boolean standalone) {}

    @FunctionalInterface
    interface Opener<R> {
        R open(StoreHost host, StateStore root);
    }
}
