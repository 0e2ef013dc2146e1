package io.millrace.task;

import io.millrace.plan.PlannedStore;
import io.millrace.plan.Subtopology;
import io.millrace.time.StoreClocks;
import io.millrace.time.TimedTask;
import java.util.Collection;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** A task as event time sees it. */
record TimeHost(Task task) implements TimedTask {
    @Override
    public List<Store> expiringStores() {
        Subtopology subtopology = task.stores.subtopology;
        return subtopology.stores().stream()
                .filter(PlannedStore::expires)
                .flatMap(store -> subtopology.nodes().stream()
                        .filter(node -> node.stores().contains(store.name()))
                        .limit(1)
                        .map(user -> new Store(store.name(), user.spec().name(), store.isOnHeap())))
                .toList();
    }

    @Override
    public Collection<String> nodeNames() {
        return task.stores.subtopology.nodeNames();
    }

    @Override
    public StoreClocks storeClocks() {
        return task.stores.state().clocks();
    }

    @Override
    public long unspillableBytes() {
        return task.stores.state().unspillableBytes();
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
