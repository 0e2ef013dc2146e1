package io.millrace.conformance.scenario;

import io.millrace.conformance.scenario.Option.Backend;
import io.millrace.conformance.scenario.Option.StoreKind;

/** Scenarios for which the peer is no oracle. Neither the generator nor the shrinker yields one. */
public final class Exclusions {
    private Exclusions() {}

    public static boolean exclude(Scenario scenario) {
        return scenario.nodes().stream().anyMatch(node -> switch (node.operator()) {
            case STORE -> isUndefinedStore(node);
            default -> false;
        });
    }

    private static boolean isUndefinedStore(Node store) {
        if (!store.get(Option.FLIP_CACHING)) {
            return false;
        }
        // Which reads a cache hides from an LRU map, and so what is evicted, is not defined.
        if (store.get(Option.BACKEND) == Backend.LRU) {
            return true;
        }
        // The peer's cache goes on answering with entries that the store behind it has expired.
        return store.get(Option.STORE_KIND) != StoreKind.KEY_VALUE && store.get(Option.EXTRA_RETENTION_MS) < 1000;
    }
}
