package io.millrace.conformance.interpreter;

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
                return store == null ? ABSENT : retained(Scans.byKey(store.all()), kind);
            }
            case SESSION -> {
                SessionStore<Object, ?> store = layout == Layout.HEADERS
                        ? driver.getSessionStoreWithHeaders(name)
                        : driver.getSessionStore(name);
                return store == null ? ABSENT : retained(Scans.byKey(store.fetch(null, null)), kind);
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

    /** Leaves out expired windows, which the peer still shows for as long as its cache holds them. */
    private <V> List<String> retained(List<KeyValue<Windowed<Object>, V>> entries, StoreKind kind) {
        long newestMs = entries.stream()
                .mapToLong(entry -> timeMs(entry.key, kind))
                .max()
                .orElse(0);
        long expiredMs = code.get(Option.WINDOW) == WindowKind.UNLIMITED
                ? -1
                : newestMs - new StoreFactory(code).retention().toMillis();
        return entries.stream()
                .filter(entry -> timeMs(entry.key, kind) > expiredMs)
                .map(Text::of)
                .toList();
    }

    private static long timeMs(Windowed<?> key, StoreKind kind) {
        return kind == StoreKind.SESSION ? key.window().end() : key.window().start();
    }
}
