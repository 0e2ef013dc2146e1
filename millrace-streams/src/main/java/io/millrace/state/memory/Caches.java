package io.millrace.state.memory;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The updates that a task's stores hold back, built-in and registered ones alike. For the task's thread. */
final class Caches {
    /** By store, in the order in which they were opened. */
    private final Map<String, List<Runnable>> emitters = new LinkedHashMap<>();

    private final List<BooleanSupplier> holders = new ArrayList<>();

    /** A store's first call gives it its turn, and each adds to what is done then. */
    void add(String store, Runnable emitter, BooleanSupplier holdsUpdates) {
        emitters.computeIfAbsent(store, first -> new ArrayList<>()).add(emitter);
        holders.add(holdsUpdates);
    }

    Set<String> stores() {
        return emitters.keySet();
    }

    boolean holdUpdates() {
        return holders.stream().anyMatch(BooleanSupplier::getAsBoolean);
    }

    /** Goes round again if emitting from one store has written to another that was already emptied. */
    void emit() {
        do {
            emitters.values().forEach(ofStore -> ofStore.forEach(Runnable::run));
        } while (holdUpdates());
    }
}
