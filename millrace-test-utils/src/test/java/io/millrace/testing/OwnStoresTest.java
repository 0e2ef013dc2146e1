package io.millrace.testing;

import static io.millrace.testing.Rig.STORE;
import static io.millrace.testing.Rig.TEXT;
import static io.millrace.testing.Rig.driver;
import static io.millrace.testing.Rig.input;
import static io.millrace.testing.Rig.output;
import static io.millrace.testing.Rig.restarting;
import static io.millrace.testing.Rig.values;
import static io.millrace.testing.Rig.withStore;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.VersionedBytesStore;
import org.apache.kafka.streams.state.VersionedBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Byte stores and suppliers of an application's own, here as wrappers around the built-in ones. */
class OwnStoresTest {
    private static final Duration RETENTION = Duration.ofMinutes(1);
    private static final Duration SIZE = Duration.ofMillis(10);

    @TempDir
    Path stateDir;

    /** One topology over either built-in suppliers or wrapped ones. */
    interface Application {
        void define(KStream<String, String> input, Wrapping wrapping);
    }

    record Wrapping(boolean enabled) {
        <S extends StoreSupplier<?>> S of(S supplier) {
            return enabled ? wrap(supplier) : supplier;
        }
    }

    static Stream<Application> applications() {
        return Stream.of(
                (in, own) -> in.groupByKey()
                        .reduce(OwnStoresTest::concat, Materialized.as(own.of(Stores.inMemoryKeyValueStore(STORE))))
                        .toStream()
                        .to("out"),
                (in, own) -> in.toTable(Materialized.as(own.of(Stores.persistentTimestampedKeyValueStore(STORE))))
                        .toStream()
                        .to("out"),
                (in, own) -> in.toTable(Materialized.as(own.of(Stores.persistentKeyValueStore(STORE))))
                        .toStream()
                        .to("out"),
                (in, own) -> in.groupByKey()
                        .reduce(
                                OwnStoresTest::concat,
                                Materialized.as(own.of(Stores.persistentVersionedKeyValueStore(STORE, RETENTION))))
                        .toStream()
                        .to("out"),
                (in, own) -> emit(in.groupByKey()
                        .windowedBy(TimeWindows.ofSizeAndGrace(SIZE, SIZE))
                        .reduce(
                                OwnStoresTest::concat,
                                Materialized.as(own.of(
                                        Stores.persistentTimestampedWindowStore(STORE, RETENTION, SIZE, false))))),
                (in, own) -> emit(in.groupByKey()
                        .windowedBy(TimeWindows.ofSizeAndGrace(SIZE, SIZE))
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .reduce(
                                OwnStoresTest::concat,
                                Materialized.as(own.of(Stores.inMemoryWindowStore(STORE, RETENTION, SIZE, false))))),
                (in, own) -> emit(in.groupByKey()
                        .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(SIZE, SIZE))
                        .reduce(
                                OwnStoresTest::concat,
                                Materialized.as(own.of(Stores.inMemoryWindowStore(STORE, RETENTION, SIZE, false))))),
                (in, own) -> emit(in.groupByKey()
                        .windowedBy(SessionWindows.ofInactivityGapAndGrace(SIZE, SIZE))
                        .reduce(
                                OwnStoresTest::concat,
                                Materialized.as(own.of(Stores.persistentSessionStore(STORE, RETENTION))))),
                (in, own) -> in.join(
                                in.mapValues(value -> value + "!"),
                                OwnStoresTest::concat,
                                JoinWindows.ofTimeDifferenceAndGrace(SIZE.dividedBy(2), RETENTION.minus(SIZE)),
                                StreamJoined.<String, String, String>with(
                                        own.of(Stores.inMemoryWindowStore(STORE, RETENTION, SIZE, true)),
                                        own.of(Stores.persistentWindowStore("other", RETENTION, SIZE, true))))
                        .to("out"));
    }

    private static String concat(String first, String second) {
        return first + second;
    }

    private static void emit(KTable<Windowed<String>, String> table) {
        table.toStream((key, value) -> key.toString()).to("out");
    }

    @ParameterizedTest
    @MethodSource("applications")
    void theDslGivesTheSameResultsOnWrappedStores(Application application) {
        List<TestRecord<String, String>> expected = run(application, false, topology -> driver(topology, stateDir));

        assertThat(expected).isNotEmpty();
        assertThat(run(application, true, topology -> driver(topology, stateDir)))
                .isEqualTo(expected);
        assertThat(run(application, true, topology -> restarting(topology, stateDir)))
                .isEqualTo(expected);
        assertThat(run(
                        application,
                        true,
                        topology -> driver(topology, stateDir, StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0)))
                .isEqualTo(run(
                        application,
                        false,
                        topology -> driver(topology, stateDir, StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0)));
    }

    private static List<TestRecord<String, String>> run(
            Application application, boolean wrapped, Function<Topology, TopologyTestDriver> start) {
        StreamsBuilder builder = new StreamsBuilder();
        application.define(builder.stream("in"), new Wrapping(wrapped));
        Random random = new Random(1);
        try (var driver = start.apply(builder.build())) {
            for (int i = 0; i < 30; i++) {
                input(driver)
                        .pipeInput(
                                "k" + random.nextInt(3),
                                random.nextInt(8) == 0 ? null : "v" + i,
                                3L * i + random.nextInt(12));
            }
            return output(driver, "out").readRecordsToList();
        }
    }

    @Test
    void aStoreIsGivenHeadersAndTimestampBeforeTheValueAndItsChangelogIsNot() {
        List<KeyValueStore<Bytes, byte[]>> made = new ArrayList<>();
        var builder = Stores.timestampedKeyValueStoreWithHeadersBuilder(
                recording(Stores.inMemoryKeyValueStore(STORE), made), TEXT, TEXT);
        Headers headers = new RecordHeaders().add("h", new byte[] {1}).add("n", null);
        try (var driver = restarting(
                withStore(
                        builder,
                        (store, record) ->
                                store.put(record.key(), ValueTimestampHeaders.make(record.value(), 100, headers))),
                stateDir)) {
            input(driver).pipeInput("k", "v");

            byte[] restored = made.get(made.size() - 1).get(Bytes.wrap(new byte[] {'k'}));
            assertThat(HexFormat.of().formatHex(restored))
                    .isEqualTo("10" + "04" + "02680201" + "026e01" + "0000000000000064" + "76");
            assertThat(driver.getTimestampedKeyValueStoreWithHeaders(STORE).get("k"))
                    .isEqualTo(ValueTimestampHeaders.make("v", 100, headers));
            assertThat(output(driver, "app-store-changelog").readRecord())
                    .isEqualTo(new TestRecord<>("k", "v", headers, 100L));
        }
        assertThat(made).hasSize(2).noneMatch(StateStore::isOpen);
    }

    @Test
    void cachingMergesTheChangelogRecordsOfOneCommit() {
        var builder = Stores.keyValueStoreBuilder(wrap(Stores.inMemoryKeyValueStore(STORE)), TEXT, TEXT)
                .withCachingEnabled();
        try (var driver = driver(
                withStore(builder, (store, record) -> {
                    store.put("k", "first");
                    store.put("k", store.get("k") + " and last");
                }),
                stateDir)) {
            input(driver).pipeInput("k", "v");

            assertThat(output(driver, "app-store-changelog").readValuesToList()).containsExactly("first and last");
        }
    }

    @Test
    void duplicatesGetDistinctChangelogKeysAcrossRestarts() {
        var builder =
                Stores.windowStoreBuilder(wrap(Stores.inMemoryWindowStore(STORE, RETENTION, SIZE, true)), TEXT, TEXT);
        try (var driver = restarting(
                withStore(builder, (store, record) -> store.put(record.key(), record.value(), 0)), stateDir)) {
            input(driver).pipeInput("k", "a");
            input(driver).pipeInput("k", "b");

            assertThat(values(driver.<String, String>getWindowStore(STORE).all()))
                    .containsExactly("a", "b");
            assertThat(output(driver, "app-store-changelog").readKeyValuesToMap())
                    .hasSize(2);
        }
    }

    @Test
    void readCommittedIsRefusedByAStoreThatCannotHideItsWrites() {
        KeyValueBytesStoreSupplier ours = Stores.inMemoryKeyValueStore(STORE);
        KeyValueStore<Bytes, byte[]> inner = ours.get();
        KeyValueStore<Bytes, byte[]> unisolated = proxy(
                inner,
                (self, method, arguments) ->
                        method.getName().equals("readOnly") ? self : method.invoke(inner, arguments));
        KeyValueBytesStoreSupplier supplier = proxy(
                ours,
                (self, method, arguments) ->
                        method.getName().equals("get") ? unisolated : method.invoke(ours, arguments));
        try (var driver = driver(
                withStore(Stores.keyValueStoreBuilder(supplier, TEXT, TEXT), (store, record) -> store.put("k", "v")),
                stateDir)) {
            input(driver).pipeInput("k", "v");
            KeyValueStore<String, String> store = driver.getKeyValueStore(STORE);

            assertThat(store.readOnly(IsolationLevel.READ_UNCOMMITTED).get("k")).isEqualTo("v");
            assertThatThrownBy(
                            () -> store.readOnly(IsolationLevel.READ_COMMITTED).get("k"))
                    .hasMessageContaining("cannot hide its uncommitted writes");
        }
    }

    @Test
    void readCommittedReachesAWrappedStore() {
        List<Object> seen = new ArrayList<>();
        var builder = Stores.keyValueStoreBuilder(wrap(Stores.inMemoryKeyValueStore(STORE)), TEXT, TEXT);
        Topology topology = withStore(builder, (store, record) -> {
            store.put("k", record.value());
            var result = store.query(
                    KeyQuery.withKey("k"),
                    PositionBound.unbounded(),
                    new QueryConfig(false, IsolationLevel.READ_COMMITTED));
            seen.add(result.getResult() + " " + result.getPosition().getPartitionPositions("in"));
        });
        try (var driver = driver(topology, stateDir)) {
            input(driver).pipeValueList(List.of("first", "second"));
        }

        assertThat(seen).containsExactly("null {}", "first {0=0}");
    }

    @Test
    void aLoggedStoreRefusesAContextThatHidesItsChangelog() {
        var builder = Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), TEXT, TEXT);
        StoreBuilder<KeyValueStore<String, String>> hiding = proxy(builder, (self, method, arguments) -> {
            if (!method.getName().equals("build")) {
                return method.invoke(builder, arguments);
            }
            KeyValueStore<String, String> store = builder.build();
            return proxy(store, (outer, call, given) -> {
                if (call.getName().equals("init")) {
                    store.init(wrap((StateStoreContext) given[0]), store);
                    return null;
                }
                return call.invoke(store, given);
            });
        });

        assertThatThrownBy(() -> driver(withStore(hiding, (store, record) -> {}), stateDir))
                .hasMessageContaining("Pass init() the context itself");
    }

    @Test
    void aWrapperAroundABuiltStoreIsFlushedIntoTheCommitAndClosed() {
        List<StateStore> open = new ArrayList<>();
        var builder = Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), TEXT, TEXT);
        StoreBuilder<KeyValueStore<String, String>> buffering = proxy(builder, (self, method, arguments) -> {
            if (!method.getName().equals("build")) {
                return method.invoke(builder, arguments);
            }
            KeyValueStore<String, String> store = builder.build();
            open.add(store);
            List<Object[]> puts = new ArrayList<>();
            return proxy(store, (outer, call, given) -> {
                switch (call.getName()) {
                    case "put" -> puts.add(given);
                    case "commit" -> {
                        puts.forEach(put -> store.put((String) put[0], (String) put[1]));
                        puts.clear();
                    }
                    case "close" -> open.remove(store);
                    default -> {
                        return call.invoke(store, given);
                    }
                }
                return null;
            });
        });
        try (var driver = restarting(withStore(buffering, (store, record) -> store.put("k", "v")), stateDir)) {
            input(driver).pipeInput("k", "v");

            assertThat(driver.getKeyValueStore(STORE).get("k")).isEqualTo("v");
        }
        assertThat(open).isEmpty();
    }

    @Test
    void aStoreThatIsNotNamedAsItsSupplierIsRefused() {
        KeyValueBytesStoreSupplier inner = Stores.inMemoryKeyValueStore("inner");
        KeyValueBytesStoreSupplier supplier = proxy(
                inner,
                (self, method, arguments) -> method.getName().equals("name") ? STORE : method.invoke(inner, arguments));
        Topology topology = withStore(Stores.keyValueStoreBuilder(supplier, TEXT, TEXT), (store, record) -> {});

        assertThatThrownBy(() -> driver(topology, stateDir)).hasMessageContainingAll(STORE, "inner", "same name()");
    }

    private static KeyValueBytesStoreSupplier recording(
            KeyValueBytesStoreSupplier supplier, List<KeyValueStore<Bytes, byte[]>> made) {
        return proxy(supplier, (self, method, arguments) -> {
            if (!method.getName().equals("get")) {
                return method.invoke(supplier, arguments);
            }
            made.add(supplier.get());
            return made.get(made.size() - 1);
        });
    }

    /** Shows only the target's API interfaces, and does the same to the stores that a supplier makes. */
    private static <T> T wrap(T target) {
        return proxy(target, (self, method, arguments) -> {
            try {
                Object result = method.invoke(target, arguments);
                return target instanceof StoreSupplier && result instanceof StateStore ? wrap(result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    @SuppressWarnings("unchecked") // Callers ask for one of the API interfaces.
    private static <T> T proxy(T target, InvocationHandler handler) {
        Class<?>[] api = Stream.of(
                        StoreBuilder.class,
                        StateStoreContext.class,
                        KeyValueBytesStoreSupplier.class,
                        VersionedBytesStoreSupplier.class,
                        WindowBytesStoreSupplier.class,
                        SessionBytesStoreSupplier.class,
                        KeyValueStore.class,
                        VersionedBytesStore.class,
                        WindowStore.class,
                        SessionStore.class,
                        TimestampedBytesStore.class,
                        HeadersBytesStore.class)
                .filter(type -> type.isInstance(target))
                .toArray(Class<?>[]::new);
        return (T) Proxy.newProxyInstance(OwnStoresTest.class.getClassLoader(), api, handler);
    }
}
