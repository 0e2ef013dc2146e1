package io.millrace.task;

import io.millrace.plan.PlannedStore;
import io.millrace.plan.Subtopology;
import io.millrace.time.Timekeeper;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** A task as its {@link Timekeeper} sees it. */
record TimeHost(Task task) implements Timekeeper.Host {
    @Override
    public List<Timekeeper.Store> expiringStores() {
        Subtopology subtopology = task.stores.subtopology;
        return subtopology.stores().stream()
                .filter(PlannedStore::expires)
                .flatMap(store -> subtopology.nodes().stream()
                        .filter(node -> node.stores().contains(store.name()))
                        .limit(1)
                        .map(user ->
                                new Timekeeper.Store(store.name(), user.spec().name(), store.isOnHeap())))
                .toList();
    }

    @Override
    public boolean isSealed() {
        return !task.hasUnsealedWork();
    }

    @Override
    public void emitCached() {
        task.emitCached();
    }

    @Override
    public void runBetweenRecords(String node, long timeMs, Runnable action) {
        task.runBetweenRecords(node, timeMs, action);
    }

    @Override
    public void show(String node, LongSupplier nowMs, LongSupplier highestMs, Supplier<String> heldBy) {
        task.stores.meters.watermark(node, nowMs, highestMs, heldBy);
    }
}
