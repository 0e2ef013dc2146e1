package io.millrace.task;

import io.millrace.plan.PlannedStore;
import io.millrace.plan.TimeFlow;
import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreClocks;
import io.millrace.state.StoreKind;
import io.millrace.time.EventClock;
import io.millrace.time.Horizon;
import io.millrace.time.Watermark;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a task's stores from expiring what a slow upstream task still needs, whether to write it or to join it. */
final class StoreTimes {
    private static final class Limited {
        final PlannedStore store;
        final Set<String> sources;
        final List<EventClock> operators = new ArrayList<>();
        long watermarkMs = EventClock.UNKNOWN;
        long limitMs = EventClock.UNKNOWN;
        volatile String heldBy = "";

        Limited(PlannedStore store, Set<String> sources) {
            this.store = store;
            this.sources = sources;
        }
    }

    private final StoreClocks storeClocks;
    private final List<PlannedStore> expiring;
    private final List<Limited> limited = new ArrayList<>();

    StoreTimes(TaskStores stores, TimeFlow flow, Horizon horizon) {
        this.storeClocks = stores.state().clocks();
        this.expiring = stores.subtopology.stores().stream()
                .filter(store -> store.keepsTime() && !is(store, StoreKind.KEY_VALUE))
                .toList();
        storeClocks.start(horizon);
        for (PlannedStore store : expiring) {
            Set<String> sources = flow.sourcesOfStore(stores.subtopology, store.name());
            if (flow.holdsBack(sources)) {
                limited.add(new Limited(store, sources));
                storeClocks.limit(store.name(), EventClock.UNKNOWN);
            }
        }
    }

    private static boolean is(PlannedStore store, StoreKind kind) {
        return store.builder() instanceof ShapedStoreBuilder<?> shaped
                && shaped.shape().kind() == kind;
    }

    /** Follows the start of the operators, whose clocks have these names. */
    void start(TaskClocks taskClocks, Collection<NodeTime> nodes, Set<String> clocks) {
        for (PlannedStore store : expiring) {
            if (storeClocks.cover(store.name())
                    && (!clocks.contains(store.name())
                            || limited.stream().anyMatch(each -> each.store.equals(store)))) {
                taskClocks.trackStore(
                        store.name(), () -> storeClocks.of(store.name()).nowMs());
            }
        }
        for (Limited each : limited) {
            // No operator's clock says when the versions of a table expire.
            nodes.stream()
                    .filter(node ->
                            node.planned.stores().contains(each.store.name()) && !is(each.store, StoreKind.VERSIONED))
                    .forEach(node -> each.operators.addAll(node.clocks));
        }
    }

    /** Shows the stores that no operator's clock speaks for, each under the first node that uses it. */
    void showMetrics(Collection<NodeTime> nodes, Display display) {
        for (Limited each : limited) {
            String store = each.store.name();
            nodes.stream()
                    .filter(node -> node.planned.stores().contains(store))
                    .findFirst()
                    .filter(node -> node.clocks.isEmpty())
                    .ifPresent(node -> display.show(node.name(), () -> storeClocks.of(store), () -> each.heldBy));
        }
    }

    /** Shows a clock under a node's name. Any thread may call the suppliers. */
    @FunctionalInterface
    interface Display {
        void show(String node, Supplier<EventClock> clock, Supplier<String> heldBy);
    }

    boolean areLimited() {
        return !limited.isEmpty();
    }

    /** Follows the operators. Returns whether any store's clock has moved. */
    boolean advance(@Nullable TimeReport report) {
        boolean moved = false;
        for (Limited each : limited) {
            if (report != null) {
                Watermark combined = report.of(each.sources);
                each.watermarkMs = combined.watermarkMs();
                each.heldBy = combined.heldBy();
            }
            // While its writer's input is quiet, a reader's watermark may run on. The writer's windows are still open.
            long operatorMs = each.operators.isEmpty() ? Long.MAX_VALUE : EventClock.UNKNOWN;
            for (EventClock clock : each.operators) {
                operatorMs = Math.max(operatorMs, clock.nowMs());
            }
            long limitMs = Math.min(each.watermarkMs, operatorMs);
            if (limitMs != each.limitMs) {
                each.limitMs = limitMs;
                long beforeMs = storeClocks.of(each.store.name()).nowMs();
                storeClocks.limit(each.store.name(), limitMs);
                moved |= storeClocks.of(each.store.name()).nowMs() > beforeMs;
            }
        }
        return moved;
    }
}
