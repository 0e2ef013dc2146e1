package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Exclusions;
import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.Layout;
import io.millrace.conformance.scenario.Option.Materialization;
import io.millrace.conformance.scenario.Option.StoreKind;
import io.millrace.conformance.scenario.Option.WindowKind;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Shape;
import java.util.List;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.apache.kafka.streams.state.WindowStore;

/** Reads the stores that a user named. The others belong to the engine, and show only in their changelogs. */
record StoreContents(TopologyTestDriver driver, UserCode code) {
    private static final List<String> ABSENT = List.of("the driver has no such store");

    List<String> read() {
        Node node = code.node();
        Materialization form = node.get(Option.MATERIALIZED);
        boolean named = form == Materialization.NAMED || form == Materialization.SUPPLIER;
        if (node.shape() == Shape.STORE) {
            return read(node.get(Option.STORE_KIND), node.get(Option.LAYOUT));
        } else if (!named || node.operator() == Operator.STREAM_JOIN) {
            return List.of();
        }
        StoreKind kind = switch (node.get(Option.WINDOW)) {
            case NONE -> form == Materialization.SUPPLIER ? node.get(Option.STORE_KIND) : StoreKind.KEY_VALUE;
            case SESSION -> StoreKind.SESSION;
            default -> StoreKind.WINDOW;
        };
        return read(kind, Layout.TIMESTAMPED);
    }

    private List<String> read(StoreKind kind, Layout layout) {
        String name = code.node().storeName();
        switch (kind) {
            case KEY_VALUE -> {
                KeyValueStore<Object, ?> store = switch (layout) {
                    case PLAIN -> driver.getKeyValueStore(name);
                    case TIMESTAMPED -> driver.getTimestampedKeyValueStore(name);
                    case HEADERS -> driver.getTimestampedKeyValueStoreWithHeaders(name);
                };
                return store == null
                        ? ABSENT
                        : Scans.drain(store.all()).stream().map(Text::of).toList();
            }
            case WINDOW -> {
                WindowStore<Object, ?> store = switch (layout) {
                    case PLAIN -> driver.getWindowStore(name);
                    case TIMESTAMPED -> driver.getTimestampedWindowStore(name);
                    case HEADERS -> driver.getTimestampedWindowStoreWithHeaders(name);
                };
                return store == null ? ABSENT : retained(Scans.byKey(store.all()));
            }
            case SESSION -> {
                SessionStore<Object, ?> store = layout == Layout.HEADERS
                        ? driver.getSessionStoreWithHeaders(name)
                        : driver.getSessionStore(name);
                return store == null ? ABSENT : retained(Scans.byKey(store.fetch(null, null)));
            }
            default -> {
                VersionedKeyValueStore<Object, Object> store = driver.getVersionedKeyValueStore(name);
                return store == null
                        ? ABSENT
                        : Scenario.KEYS.stream()
                                .map(key -> key + "=" + Text.of(store.get(code.key(key))))
                                .toList();
            }
        }
    }

    /** The peer shows expired windows for as long as its cache holds them, so a store that may have some is not read. */
    private <V> List<String> retained(List<KeyValue<Windowed<Object>, V>> entries) {
        boolean cached = code.node().shape() != Shape.STORE
                && code.scenario().settings().get(Option.CACHE)
                && !code.get(Option.FLIP_CACHING);
        boolean expires = code.get(Option.WINDOW) != WindowKind.UNLIMITED
                && code.get(Option.EXTRA_RETENTION_MS) < Exclusions.LONG_RETENTION_MS;
        return cached && expires ? List.of() : entries.stream().map(Text::of).toList();
    }
}
