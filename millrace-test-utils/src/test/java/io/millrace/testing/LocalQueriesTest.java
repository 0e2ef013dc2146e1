package io.millrace.testing;

import static io.millrace.testing.Rig.STORE;
import static io.millrace.testing.Rig.TEXT;
import static io.millrace.testing.Rig.driver;
import static io.millrace.testing.Rig.input;
import static io.millrace.testing.Rig.values;
import static io.millrace.testing.Rig.withStore;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.streams.StoreQueryParameters.fromNameAndType;
import static org.apache.kafka.streams.query.StateQueryRequest.inStore;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.query.LocalQueries;
import io.millrace.state.query.StoreSource;
import io.millrace.state.query.StoreSource.Role;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.InvalidStateStorePartitionException;
import org.apache.kafka.streams.errors.UnknownStateStoreException;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreType;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.internals.StateStoreProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries over an instance whose partitions are each held by a driver. */
class LocalQueriesTest {
    @TempDir
    Path stateDir;

    private final List<TopologyTestDriver> drivers = new ArrayList<>();
    private final Instance instance = new Instance();
    private Runnable afterPut = () -> {};

    private static final class Instance implements StoreSource {
        final Map<Integer, LocalStore> partitions = new TreeMap<>();
        final Set<Integer> assigned = new HashSet<>();
        IsolationLevel isolation = IsolationLevel.READ_UNCOMMITTED;

        @Override
        public boolean isKnown(String store) {
            return store.equals(STORE);
        }

        @Override
        public List<LocalStore> open(String store) {
            return List.copyOf(partitions.values());
        }

        @Override
        public Set<Integer> assigned(String store) {
            return assigned;
        }

        @Override
        public IsolationLevel defaultIsolation() {
            return isolation;
        }
    }

    @AfterEach
    void closeDrivers() {
        drivers.forEach(TopologyTestDriver::close);
    }

    private TestInputTopic<String, String> host(int partition, Role role, Topology topology) {
        TopologyTestDriver driver = driver(topology, stateDir);
        drivers.add(driver);
        instance.partitions.put(
                partition,
                new StoreSource.LocalStore(
                        partition, role, driver.getAllStateStores().get(STORE)));
        return input(driver);
    }

    private TestInputTopic<String, String> table(int partition, Role role) {
        var builder = Stores.timestampedKeyValueStoreBuilder(
                        Stores.persistentTimestampedKeyValueStore(STORE), TEXT, TEXT)
                .withCachingEnabled();
        return host(partition, role, withStore(builder, (store, record) -> {
            store.put(record.key(), ValueAndTimestamp.make(record.value(), record.timestamp()));
            afterPut.run();
        }));
    }

    private static StoreQueryParameters<ReadOnlyKeyValueStore<String, String>> plain() {
        return fromNameAndType(STORE, QueryableStoreTypes.keyValueStore());
    }

    private static StateQueryRequest<String> valueOf(String key) {
        return inStore(STORE).withQuery(KeyQuery.<String, String>withKey(key));
    }

    @Test
    void aPartitionThatIsAssignedButNotYetOpenIsNotTakenForEmpty() {
        table(0, Role.ACTIVE).pipeInput("b", "0");
        instance.assigned.addAll(Set.of(0, 1));

        assertThatThrownBy(() -> LocalQueries.store(plain(), instance).get("a"))
                .isExactlyInstanceOf(InvalidStateStoreException.class)
                .hasMessageContaining("partition 1 is being restored or moved");
        assertThat(LocalQueries.store(plain().withPartition(0), instance).get("b"))
                .isEqualTo("0");
        assertThat(LocalQueries.store(plain().enableStaleStores(), instance).get("b"))
                .isEqualTo("0");

        table(1, Role.ACTIVE).pipeInput("a", "1");
        assertThat(LocalQueries.store(plain(), instance).get("a")).isEqualTo("1");
    }

    @Test
    void readCommittedIsRefusedByAnApplicationsStoreThatOffersOnlyItself() {
        var store = (StateStore) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {KeyValueStore.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "isOpen" -> true;
                    case "get" -> "uncommitted";
                    default -> InvocationHandler.invokeDefault(self, method, arguments);
                });
        instance.partitions.put(0, new StoreSource.LocalStore(0, Role.ACTIVE, store));
        ReadOnlyKeyValueStore<String, String> view = LocalQueries.store(plain(), instance);

        assertThat(view.get("k")).isEqualTo("uncommitted");
        assertThatThrownBy(() -> view.readOnly(IsolationLevel.READ_COMMITTED).get("k"))
                .hasMessageContaining("cannot hide its uncommitted writes");
    }

    @Test
    void aViewSpansActivePartitionsAndFollowsThemAway() {
        table(0, Role.ACTIVE).pipeInput("b", "0");
        table(1, Role.ACTIVE).pipeInput("a", "1");
        table(2, Role.STANDBY).pipeInput("c", "2");
        var view = LocalQueries.store(plain(), instance);

        assertThat(values(view.all())).containsExactly("0", "1");
        assertThat(view.approximateNumEntries()).isEqualTo(2);
        assertThat(LocalQueries.store(plain().enableStaleStores(), instance).get("c"))
                .isEqualTo("2");
        assertThat(values(LocalQueries.store(plain().withPartition(1), instance).all()))
                .containsExactly("1");

        instance.partitions.remove(1);
        assertThat(view.get("a")).isNull();
        assertThatThrownBy(() ->
                        LocalQueries.store(plain().withPartition(1), instance).get("a"))
                .isInstanceOf(InvalidStateStorePartitionException.class);
        instance.partitions.remove(0);
        assertThatThrownBy(() -> view.get("b"))
                .isInstanceOf(InvalidStateStoreException.class)
                .hasMessageContaining("is not on this instance now");
    }

    @Test
    void aRestoringPartitionIsNotPassedOffAsEmpty() {
        table(0, Role.ACTIVE);
        table(1, Role.RESTORING).pipeInput("a", "old");

        assertThatThrownBy(() -> LocalQueries.store(plain(), instance).get("a")).hasMessageContaining("being restored");
        assertThat(LocalQueries.store(plain().withPartition(0), instance).get("a"))
                .isNull();
        assertThat(LocalQueries.store(plain().enableStaleStores(), instance).get("a"))
                .isEqualTo("old");
    }

    @Test
    void aWrongNameOrTypeIsRefused() {
        table(0, Role.ACTIVE);

        assertThatThrownBy(() ->
                        LocalQueries.store(fromNameAndType("other", QueryableStoreTypes.keyValueStore()), instance))
                .isInstanceOf(UnknownStateStoreException.class);
        assertThatThrownBy(() -> LocalQueries.store(fromNameAndType(STORE, QueryableStoreTypes.windowStore()), instance)
                        .all())
                .hasMessageContaining("cannot be queried as");
        assertThat(LocalQueries.query(inStore(STORE).withQuery(WindowRangeQuery.withKey("k")), instance)
                        .getOnlyPartitionResult()
                        .getFailureReason())
                .isEqualTo(FailureReason.UNKNOWN_QUERY_TYPE);
    }

    @Test
    void aCustomTypeGetsStoresThatCannotBeWritten() {
        table(0, Role.ACTIVE).pipeInput("k", "v", 7);
        var type = new QueryableStoreType<TimestampedKeyValueStore<String, String>>() {
            @Override
            public boolean accepts(StateStore store) {
                return store instanceof TimestampedKeyValueStore;
            }

            @Override
            public TimestampedKeyValueStore<String, String> create(StateStoreProvider provider, String name) {
                return provider.stores(name, this).get(0);
            }
        };

        var store = LocalQueries.store(fromNameAndType(STORE, type), instance);

        assertThat(store.get("k")).isEqualTo(ValueAndTimestamp.make("v", 7));
        assertThatThrownBy(() -> store.delete("k")).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void windowAndSessionViewsDropWhatTheyDoNotShow() {
        Duration minute = Duration.ofMinutes(1);
        host(
                        0,
                        Role.ACTIVE,
                        withStore(
                                Stores.timestampedWindowStoreWithHeadersBuilder(
                                        Stores.inMemoryWindowStore(STORE, minute, minute, false), TEXT, TEXT),
                                (store, record) ->
                                        store.put("k", ValueTimestampHeaders.make("w", 7, record.headers()), 5)))
                .pipeInput("k", "v");
        var windows = LocalQueries.store(
                fromNameAndType(STORE, QueryableStoreTypes.<String, String>timestampedWindowStore()), instance);
        assertThat(values(windows.backwardFetch("k", Instant.EPOCH, Instant.ofEpochMilli(5))))
                .containsExactly(ValueAndTimestamp.make("w", 7));

        host(
                        0,
                        Role.ACTIVE,
                        withStore(
                                Stores.sessionStoreWithHeadersBuilder(
                                        Stores.inMemorySessionStore(STORE, minute), TEXT, TEXT),
                                (store, record) -> store.put(
                                        new Windowed<>("k", new SessionWindow(1, 2)),
                                        AggregationWithHeaders.make("s", record.headers()))))
                .pipeInput("k", "v");
        var sessions = LocalQueries.store(
                fromNameAndType(STORE, QueryableStoreTypes.<String, String>sessionStore()), instance);
        assertThat(values(sessions.findSessions("k", Instant.EPOCH, Instant.ofEpochMilli(1))))
                .containsExactly("s");
        assertThat(sessions.fetchSession("k", 1, 2)).isEqualTo("s");
    }

    @Test
    void eachPartitionAnswersOrSaysWhyNot() {
        table(0, Role.ACTIVE).pipeInput("k", "v");
        table(1, Role.STANDBY);

        var results = LocalQueries.query(
                        valueOf("k")
                                .withPartitions(Set.of(0, 1, 2))
                                .requireActive()
                                .enableExecutionInfo(),
                        instance)
                .getPartitionResults();

        assertThat(results.get(0).getResult()).isEqualTo("v");
        assertThat(results.get(0).getExecutionInfo()).isNotEmpty();
        assertThat(results.get(1).getFailureReason()).isEqualTo(FailureReason.NOT_ACTIVE);
        assertThat(results.get(2).getFailureReason()).isEqualTo(FailureReason.NOT_PRESENT);
    }

    @Test
    void aBoundHoldsAnAnswerBackUntilTheStoreReachesIt() {
        var input = table(0, Role.ACTIVE);
        Position second = Position.emptyPosition().withComponent("in", 0, 1);
        var request = valueOf("k").withPositionBound(PositionBound.at(second));

        input.pipeInput("k", "first");
        assertThat(LocalQueries.query(request, instance)
                        .getOnlyPartitionResult()
                        .getFailureReason())
                .isEqualTo(FailureReason.NOT_UP_TO_BOUND);

        input.pipeInput("k", "second");
        assertThat(LocalQueries.query(request, instance)
                        .getOnlyPartitionResult()
                        .getResult())
                .isEqualTo("second");
        assertThat(LocalQueries.query(request, instance).getPosition()).isEqualTo(second);
    }

    @Test
    void readCommittedHidesTheWritesOfTheOpenCommit() {
        var input = table(0, Role.ACTIVE);
        input.pipeInput("k", "committed");
        var view = LocalQueries.store(plain(), instance);
        instance.isolation = READ_COMMITTED;
        var byDefault = LocalQueries.store(plain(), instance);
        List<Object> seen = new ArrayList<>();
        afterPut = () -> CompletableFuture.runAsync(() -> {
                    var result = LocalQueries.query(valueOf("k"), instance).getOnlyPartitionResult();
                    seen.addAll(List.of(
                            view.get("k"),
                            view.readOnly(READ_COMMITTED).get("k"),
                            values(byDefault.all()),
                            result.getResult(),
                            result.getPosition()));
                })
                .join();

        input.pipeInput("k", "open");

        assertThat(seen)
                .containsExactly(
                        "open",
                        "committed",
                        List.of("committed"),
                        "committed",
                        Position.emptyPosition().withComponent("in", 0, 0));
        assertThat(byDefault.get("k")).isEqualTo("open");
    }

    @Test
    void anotherThreadNeverReadsBackInTime() {
        var input = table(0, Role.ACTIVE);
        input.pipeInput("k", "0");
        var view = LocalQueries.store(plain(), instance);
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Integer> reader = CompletableFuture.supplyAsync(() -> {
            int latest = 0;
            boolean last;
            do {
                last = done.get();
                int read = Integer.parseInt(values(view.range("k", "k")).get(0));
                assertThat(read).isGreaterThanOrEqualTo(latest);
                latest = Integer.parseInt(view.get("k"));
            } while (!last);
            return latest;
        });

        try {
            IntStream.rangeClosed(1, 2000).forEach(i -> input.pipeInput("k", "" + i));
        } finally {
            done.set(true);
        }

        assertThat(reader.join()).isEqualTo(2000);
    }
}
