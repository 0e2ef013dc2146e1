package io.millrace.runtime.lifecycle;

import io.millrace.kafka.WriteProfile;
import io.millrace.plan.Plan;
import java.util.concurrent.CompletableFuture;

/** What an instance's processing threads wait for before they join the group. */
public final class StartGate {
    /** Completed once the internal topics have been seen to, and exceptionally if the instance may not start. */
    public final CompletableFuture<WriteProfile> profile = new CompletableFuture<>();

    /** Completed once the global stores have caught up. */
    public final CompletableFuture<Void> globalsLoaded = new CompletableFuture<>();

    public StartGate(Plan plan) {
        if (plan.global().nodes().isEmpty()) {
            globalsLoaded.complete(null);
        }
    }

    /** Whether the global stores have caught up, rather than failed or been given up. */
    public boolean hasGlobals() {
        return globalsLoaded.isDone() && !globalsLoaded.isCompletedExceptionally();
    }
}
