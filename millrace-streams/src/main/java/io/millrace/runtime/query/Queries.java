package io.millrace.runtime.query;

import io.millrace.group.ProcessAssignment;
import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Futures;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedStore;
import io.millrace.runtime.Services;
import io.millrace.runtime.restore.LocalState;
import io.millrace.runtime.restore.OpenStores;
import io.millrace.runtime.worker.GroupView;
import io.millrace.state.query.StoreSource;
import io.millrace.task.TaskEnvironment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** The stores that are open in an instance, for readers on any thread. */
public final class Queries implements StoreSource {
    private static final Comparator<LocalStore> BY_PARTITION = Comparator.comparingInt(LocalStore::partition);

    private final TaskEnvironment environment;
    private final LocalState localState;
    private final GroupView group;
    private final ClusterAdmin admin;
    private final Supplier<KafkaStreams.State> state;
    private final Set<String> names;
    private final Map<String, Integer> subtopologyByStore = new HashMap<>();
    private final IsolationLevel isolation;
    private volatile Assigned assigned = new Assigned(null, Map.of());

    /** The active partitions of each sub-topology, worked out once for each assignment and not for each read. */
    private record Assigned(@Nullable ProcessAssignment source, Map<Integer, Set<Integer>> partitions) {}

    public Queries(Services services, Supplier<KafkaStreams.State> state) {
        Plan plan = services.plan();
        this.environment = services.environment();
        this.localState = services.state();
        this.group = services.group();
        this.admin = services.admin();
        this.state = state;
        this.names = Stream.concat(plan.whole().stores().stream(), plan.global().stores().stream())
                .map(PlannedStore::name)
                .collect(Collectors.toUnmodifiableSet());
        plan.subtopologies()
                .forEach((id, subtopology) ->
                        subtopology.stores().forEach(store -> subtopologyByStore.put(store.name(), id)));
        this.isolation = environment.config().defaultInteractiveQueryIsolationLevel();
    }

    @Override
    public boolean isKnown(String store) {
        return names.contains(store);
    }

    @Override
    public List<LocalStore> open(String store) {
        if (state.get().hasStartedOrFinishedShuttingDown()) {
            throw new InvalidStateStoreException(
                    "Store %s cannot be read, because its instance is %s.".formatted(store, state.get()));
        }
        StateStore global = environment.globalStores().get(store);
        if (global != null) {
            return List.of(new LocalStore(-1, Role.GLOBAL, global));
        }
        List<LocalStore> found = new ArrayList<>();
        for (OpenStores task : localState.open()) {
            StateStore partition = task.stores.stores().get(store);
            Role role = task.role;
            if (partition != null && role != null) {
                found.add(new LocalStore(task.id.partition(), role, partition));
            }
        }
        found.sort(BY_PARTITION);
        return found;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Comparing their tasks would cost what this saves.
    public Set<Integer> assigned(String store) {
        ProcessAssignment current = group.processAssignment;
        Assigned known = assigned;
        if (current != null && current != known.source()) {
            known = new Assigned(
                    current,
                    current.active().stream()
                            .collect(Collectors.groupingBy(
                                    TaskId::subtopology,
                                    Collectors.mapping(TaskId::partition, Collectors.toCollection(TreeSet::new)))));
            assigned = known;
        }
        return current == null
                ? Set.of()
                : known.partitions().getOrDefault(subtopologyByStore.getOrDefault(store, -1), Set.of());
    }

    @Override
    public IsolationLevel defaultIsolation() {
        return isolation;
    }

    /**
     * How far each local store is behind its log, by store and partition. A running task is what writes its log, so it is never behind.
     *
     * @param lag makes a result of the store's offset and the log's end
     */
    public <T> Map<String, Map<Integer, T>> lags(BiFunction<Long, Long, T> lag) {
        List<OpenStores> tasks =
                localState.open().stream().filter(task -> task.role != null).toList();
        Map<TopicPartition, Long> ends;
        try {
            ends = Futures.await(admin.endOffsets(
                    tasks.stream().flatMap(task -> task.logs.keySet().stream()).toList(),
                    IsolationLevel.READ_UNCOMMITTED));
        } catch (KafkaException e) {
            throw new StreamsException(
                    "Cannot read the ends of the changelogs. Check that the brokers are reachable.", e);
        }
        Map<String, Map<Integer, T>> lags = new TreeMap<>();
        for (OpenStores task : tasks) {
            task.logs.forEach((log, stores) -> {
                Long end = ends.get(log);
                if (end != null) {
                    T result = lag.apply(task.role == Role.ACTIVE ? end : task.positionIn(log), end);
                    stores.forEach(store -> lags.computeIfAbsent(store, first -> new TreeMap<>())
                            .put(log.partition(), result));
                }
            });
        }
        return lags;
    }
}
