package io.millrace.runtime.worker;

import io.millrace.group.ProcessRun;
import io.millrace.kafka.Clients;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Who this process is to the brokers. Its members and transactions are named after its id, so a process that starts with
 * the same id takes both over. That is right after a crash. If the first is still alive, it takes a new id.
 */
public final class ProcessIdentity {
    /** The address of its console, or empty. Set before any thread starts. */
    public volatile String console = "";

    /** Under which member each task is held. Kept only if there is a console. */
    public final Map<TaskId, OwnershipLease> leases = new ConcurrentHashMap<>();

    private final Clients clients;
    private final GroupSettings settings;
    private final String endpoint;
    private final long startedMs;
    private volatile UUID current;
    private Consumer<UUID> keeper = id -> {};
    private @Nullable Long nonce;

    public ProcessIdentity(UUID id, Clients clients, GroupSettings settings, String endpoint, long startedMs) {
        this.current = id;
        this.clients = clients;
        this.settings = settings;
        this.endpoint = endpoint;
        this.startedMs = startedMs;
    }

    public UUID current() {
        return current;
    }

    /** The keeper is told of a new id before it is used. */
    public synchronized void keepWith(Consumer<UUID> keeper) {
        this.keeper = keeper;
    }

    /** The first random number that any thread offers marks the run. */
    synchronized ProcessRun run(UUID id, long random) {
        if (nonce == null) {
            nonce = random;
        }
        return new ProcessRun(id, startedMs, nonce, endpoint, settings.rack(), settings.tags());
    }

    /** Does nothing if another thread has given that id up already. */
    synchronized void giveUp(UUID taken, long random) {
        if (current.equals(taken)) {
            UUID next = UUID.nameUUIDFromBytes((taken + "/" + random).getBytes(StandardCharsets.UTF_8));
            LoggerFactory.getLogger(ProcessIdentity.class)
                    .warn(
                            "Another process has started with the id {}, probably from a copy of this one's state directory. This one goes on as {}.",
                            taken,
                            next);
            keeper.accept(next);
            clients.rename(next);
            current = next;
        }
    }
}
