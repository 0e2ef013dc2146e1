package io.millrace.runtime.query;

import io.millrace.config.RuntimeSettings;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.GroupMembers;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedStore;
import io.millrace.plan.Subtopology;
import io.millrace.runtime.Services;
import io.millrace.runtime.lifecycle.StartGate;
import io.millrace.runtime.restore.LocalState;
import io.millrace.runtime.restore.OpenStores;
import io.millrace.runtime.worker.GroupSettings;
import io.millrace.runtime.worker.GroupView;
import io.millrace.runtime.worker.OwnershipLease;
import io.millrace.runtime.worker.ProcessIdentity;
import io.millrace.spi.Replicas;
import io.millrace.state.Rows;
import io.millrace.state.StoreCodec;
import io.millrace.state.StoreKind;
import io.millrace.state.query.StoreSource.Role;
import io.millrace.state.typed.StoreFace;
import io.millrace.support.DefaultSerdes;
import io.millrace.task.TaskEnvironment;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * The copies of stores' partitions in this process, for queries that are routed to it. A read that cannot be served now
 * throws an {@link InvalidStateStoreException} that says why. Safe for any thread.
 *
 * <p>A thread that the group has expelled runs on until it next polls, so its word is not enough. An owner answers only
 * if the coordinator confirmed it less than a lease ago, and only once it has had the task for a lease. Its
 * predecessor was last confirmed before the task moved, so it has stopped answering by then.
 */
public final class LocalReplicas implements Replicas {
    private static final long LEASE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long ENDS_LIFE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Plan plan;
    private final RuntimeSettings settings;
    private final TaskEnvironment environment;
    private final ClusterAdmin admin;
    private final LocalState localState;
    private final StartGate gate;
    private final ProcessIdentity identity;
    private final GroupSettings groupSettings;

    private final SortedMap<String, Home> homes = new TreeMap<>();
    private final IsolationLevel isolation;
    private final GroupView group;
    private final CachedAnswer<GroupMembers> members;
    private final CachedAnswer<Map<TopicPartition, Long>> ends;

    /** The sub-topology is null for a global store. */
    private record Home(PlannedStore store, @Nullable Subtopology subtopology) {}

    public LocalReplicas(Services services) {
        this.plan = services.plan();
        this.settings = services.settings();
        this.environment = services.environment();
        this.admin = services.admin();
        this.localState = services.state();
        this.gate = services.gate();
        this.identity = services.identity();
        this.groupSettings = services.groupSettings();

        this.group = services.group();
        plan.global().stores().forEach(store -> homes.put(store.name(), new Home(store, null)));
        for (Subtopology subtopology : plan.subtopologies().values()) {
            subtopology.stores().forEach(store -> homes.putIfAbsent(store.name(), new Home(store, subtopology)));
        }
        this.isolation = settings.exactlyOnce()
                ? IsolationLevel.READ_COMMITTED
                : environment.config().defaultInteractiveQueryIsolationLevel();
        this.members = new CachedAnswer<>(LEASE_NANOS, System::nanoTime, admin::members);
        this.ends = new CachedAnswer<>(
                ENDS_LIFE_NANOS,
                System::nanoTime,
                () -> admin.endOffsets(
                        localState.open().stream()
                                .flatMap(task -> task.logs.keySet().stream())
                                .toList(),
                        IsolationLevel.READ_UNCOMMITTED));
    }

    @Override
    public Set<String> stores() {
        return Collections.unmodifiableSet(homes.keySet());
    }

    private Home home(String store) {
        return Objects.requireNonNull(homes.get(store), store);
    }

    @Override
    public Optional<StoreFace<?, ?>> face(String store) {
        PlannedStore planned = home(store).store();
        StreamsConfig config = environment.config();
        // A key-value store with a layout of its own only lends its serdes to its operator. They cannot read its rows.
        return StoreFace.of(
                        planned.builder().build(),
                        planned.serdeTopic(),
                        new DefaultSerdes(config::defaultKeySerde, config::defaultValueSerde))
                .map(face -> face.kind() == StoreKind.KEY_VALUE
                                && planned.layout().isPresent()
                        ? new StoreFace<>(
                                face.kind(),
                                new StoreCodec<>(store, planned.serdeTopic(), Serdes.ByteArray(), Serdes.ByteArray()))
                        : face);
    }

    @Override
    public boolean isByRecordKey(String store) {
        return home(store).store().ofDsl();
    }

    @Override
    public boolean isGlobal(String store) {
        return home(store).subtopology() == null;
    }

    @Override
    public int partitions(String store) {
        Subtopology subtopology = home(store).subtopology();
        if (subtopology == null) {
            return 1;
        }
        return Hosts.inputsOf(plan, subtopology, group.partitionCounts()).values().stream()
                .reduce(0, Math::max);
    }

    @Override
    public TaskId task(String store, int partition) {
        return new TaskId(Objects.requireNonNull(home(store).subtopology()).id(), partition);
    }

    @Override
    public <T> Reading<T> fromOwner(String store, int partition, long deadlineNanos, Function<Rows<?>, T> read) {
        if (isGlobal(store)) {
            StateStore global = environment.globalStores().get(store);
            if (global == null || !gate.hasGlobals()) {
                throw new InvalidStateStoreException("The global stores have not caught up.");
            }
            return new Reading<>(read.apply(StoreFace.rowsOf(global, isolation)), Role.GLOBAL, false, null);
        }
        OpenStores copy = copy(store, partition);
        OwnershipLease lease = identity.leases.get(copy.id);
        if (copy.role != Role.ACTIVE || lease == null) {
            throw new InvalidStateStoreException(
                    copy.role == Role.RESTORING ? "It is being restored." : "It is being moved.");
        }
        if (System.nanoTime() - lease.sinceNanos < LEASE_NANOS) {
            throw new InvalidStateStoreException("It has only just been assigned.");
        }
        if (!isConfirmed(lease, deadlineNanos)) {
            throw new InvalidStateStoreException(
                    "The brokers have not confirmed that the instance still owns it. Check that they are reachable.");
        }
        T result = read.apply(rowsOf(copy, store));
        if (copy.role != Role.ACTIVE || !lease.equals(identity.leases.get(copy.id))) {
            throw new InvalidStateStoreException("It is being moved.");
        }
        return new Reading<>(result, Role.ACTIVE, true, 0L);
    }

    private boolean isConfirmed(OwnershipLease lease, long deadlineNanos) {
        // A rebalance goes on without a static member that is this late, and the coordinator still lists it.
        long silentMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lease.polledAtNanos);
        return silentMs < groupSettings.maxPollIntervalMs()
                && await(members.get(), deadlineNanos)
                        .filter(current -> current.confirms(lease.memberId, lease.inputs))
                        .isPresent();
    }

    @Override
    public <T> Reading<T> fromAny(
            String store, int partition, @Nullable Long maxLag, long deadlineNanos, Function<Rows<?>, T> read) {
        if (isGlobal(store)) {
            return fromOwner(store, partition, deadlineNanos, read);
        }
        OpenStores copy = copy(store, partition);
        Role role = copy.role;
        OwnershipLease lease = identity.leases.get(copy.id);
        if (role == Role.ACTIVE && lease != null && isConfirmed(lease, deadlineNanos)) {
            return new Reading<>(read.apply(rowsOf(copy, store)), role, true, 0L);
        }
        Optional<TopicPartition> log = logsOf(copy, store).findAny();
        if (role == null || (role != Role.ACTIVE && log.isEmpty())) {
            throw new InvalidStateStoreException("It is being moved, or has no changelog for a standby to follow.");
        }
        Long lag = log.flatMap(followed -> lagOf(copy, followed, deadlineNanos)).orElse(null);
        long limit = maxLag == null ? groupSettings.acceptableLag() : maxLag;
        if (lag == null ? maxLag != null || !copy.warm : lag > limit) {
            throw new InvalidStateStoreException(
                    "Its copy has a lag of %s, and at most %d is allowed. Raise maxLag to read it."
                            .formatted(lag == null ? "unknown size" : lag, limit));
        }
        return new Reading<>(read.apply(rowsOf(copy, store)), role, false, lag);
    }

    private static Stream<TopicPartition> logsOf(OpenStores copy, String store) {
        return copy.logs.entrySet().stream()
                .filter(log -> log.getValue().contains(store))
                .map(Map.Entry::getKey);
    }

    private Optional<Long> lagOf(OpenStores copy, TopicPartition log, long deadlineNanos) {
        return await(ends.get(), deadlineNanos)
                .map(all -> all.get(log))
                .map(end -> Math.max(0, end - copy.positionIn(log)));
    }

    private OpenStores copy(String store, int partition) {
        TaskId task = task(store, partition);
        return localState.open().stream()
                .filter(open -> open.id.equals(task))
                .findAny()
                .orElseThrow(() -> new InvalidStateStoreException("It is being moved."));
    }

    private Rows<?> rowsOf(OpenStores copy, String store) {
        return StoreFace.rowsOf(Objects.requireNonNull(copy.stores.stores().get(store)), isolation);
    }

    private static <T> Optional<T> await(CompletableFuture<T> answer, long deadlineNanos) {
        try {
            return Optional.of(answer.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS));
        } catch (ExecutionException | TimeoutException e) {
            return Optional.empty();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
