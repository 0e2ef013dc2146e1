package io.millrace.runtime.lifecycle;

import io.millrace.kafka.Clients;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for the threads of an instance that is stopping, and frees those that wait for a cluster that is gone. */
public final class StopWatcher {
    private static final Logger LOG = LoggerFactory.getLogger(StopWatcher.class);
    /** A thread that takes this long to stop may be waiting for the cluster. */
    private static final long CHECK_MS = 1_000;

    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);

    private final String clientId;
    private final Clients clients;

    public StopWatcher(String clientId, Clients clients) {
        this.clientId = clientId;
        this.clients = clients;
    }

    public void awaitEnd(Thread thread) throws InterruptedException {
        thread.join(CHECK_MS);
        while (thread.isAlive()) {
            CompletableFuture<Boolean> reachable = clients.admin().isReachable(PROBE_TIMEOUT);
            do {
                thread.join(CHECK_MS);
            } while (thread.isAlive() && !reachable.isDone());
            if (thread.isAlive() && !reachable.join()) {
                LOG.warn(
                        "No broker answers, so {} stops without its last commit. That work will be done again.",
                        clientId);
                // A wake-up ends only one call of a consumer, and the thread may go on to make another.
                do {
                    clients.abandon();
                    thread.join(CHECK_MS);
                } while (thread.isAlive());
            }
        }
    }
}
