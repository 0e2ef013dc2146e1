package io.millrace.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Async;
import io.millrace.api.Distinct;
import io.millrace.api.Expiry;
import io.millrace.api.Timer;
import io.millrace.api.TimerProcessor;
import io.millrace.api.Timers;
import io.millrace.plan.Graph;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;

class DifferenceTest {
    private static final String FIRST_STORE = "KSTREAM-AGGREGATE-STATE-STORE-0000000001";
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void everyChangeOfKindSizeAdvanceOrGapIsFound() {
        List<Consumer<KGroupedStream<Object, Object>>> kinds = List.of(
                in -> in.count(Materialized.as("s")),
                in -> in.windowedBy(TimeWindows.ofSizeWithNoGrace(MINUTE)).count(Materialized.as("s")),
                in -> in.windowedBy(TimeWindows.ofSizeWithNoGrace(HOUR)).count(Materialized.as("s")),
                in -> in.windowedBy(TimeWindows.ofSizeWithNoGrace(HOUR).advanceBy(MINUTE))
                        .count(Materialized.as("s")),
                in -> in.windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(MINUTE))
                        .count(Materialized.as("s")),
                in -> in.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(MINUTE))
                        .count(Materialized.as("s")),
                in -> in.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(HOUR))
                        .count(Materialized.as("s")));
        for (var before : kinds) {
            for (var after : kinds) {
                assertThat(reports(
                                builder -> before.accept(builder.stream("in").groupByKey()),
                                builder -> after.accept(builder.stream("in").groupByKey())))
                        .hasSize(before.equals(after) ? 0 : 1)
                        .allMatch(report -> report.contains("would be read as"));
            }
        }
    }

    @Test
    void aNewCountThatTakesTheNameOfAnOldOneIsFound() {
        assertThat(reports(builder -> count(builder, "a"), builder -> count(builder, "b", "a")))
                .singleElement()
                .asString()
                .contains("seems to be called", "Materialized.as(\"" + FIRST_STORE + "\")");
    }

    @Test
    void theStoresOfMillracesOwnOperatorsAreKeptByTheOperatorsName() {
        List<BiConsumer<StreamsBuilder, Named>> operators = List.of(
                (builder, name) -> Async.mapValuesBlocking(builder.stream("in"), (key, value) -> value, 1, name),
                (builder, name) -> Distinct.byKey(builder.stream("in"), HOUR, name),
                (builder, name) -> builder.stream("in").process(Timers.processor(Idle::new), name),
                (builder, name) -> Expiry.after(builder.table("in").filter((key, row) -> true), HOUR, name));
        for (var operator : operators) {
            Consumer<StreamsBuilder> before = builder -> operator.accept(builder, Named.as("old"));
            Set<String> own = locations(before).keySet().stream()
                    .filter(store -> store.startsWith("old-"))
                    .collect(Collectors.toSet());
            for (Consumer<StreamsBuilder> after : List.<Consumer<StreamsBuilder>>of(
                    builder -> operator.accept(builder, Named.as("new")), builder -> builder.stream("in"))) {
                assertThat(Difference.between(locations(before).values(), locations(after)))
                        .filteredOn(
                                difference -> own.contains(difference.earlier().name()))
                        .isNotEmpty()
                        .hasSameSizeAs(own)
                        .allSatisfy(difference -> assertThat(difference.report())
                                .contains("Named.as(\"old\")")
                                .doesNotContain("Materialized"));
            }
        }
    }

    @Test
    void aStoreThatOnlyEndsLikeAnOperatorsIsKeptByItsOwnName() {
        for (String store : List.of("orders-pending", "orders-store")) {
            assertThat(reports(
                            builder -> builder.stream("in").groupByKey().count(Materialized.as(store)),
                            builder -> builder.stream("in")))
                    .singleElement()
                    .asString()
                    .contains("Materialized.as(\"" + store + "\")");
        }
    }

    @Test
    void anExpiringStoreOfAProcessorLendsItsName() {
        assertThat(reports(
                        builder -> builder
                                .addStateStore(Expiry.after(
                                        Stores.keyValueStoreBuilder(
                                                Stores.persistentKeyValueStore("carts"), null, null),
                                        HOUR))
                                .stream("in")
                                .process(Timers.processor(Idle::new), "carts"),
                        builder -> builder.stream("in")))
                .filteredOn(report -> report.contains("keep that store's name, \"carts\""))
                .hasSize(2);
    }

    @Test
    void countsThatSwapTheirNamesAreFound() {
        assertThat(reports(builder -> count(builder, "a", "b"), builder -> count(builder, "b", "a")))
                .hasSize(2);
    }

    @Test
    void countsOfOneInputAreToldApartByWhereTheirResultsGo() {
        assertThat(reports(builder -> countInto(builder, "x"), builder -> countInto(builder, "y", "x")))
                .hasSize(1);
        assertThat(reports(builder -> countInto(builder, "x"), builder -> countInto(builder, "x", "y")))
                .isEmpty();
        assertThat(reports(builder -> countInto(builder, "x"), builder -> countInto(builder, "y")))
                .isEmpty();
    }

    @Test
    void anotherInputIsFoundUnlessTheStoreIsGivenItsName() {
        assertThat(reports(builder -> count(builder, "a"), builder -> count(builder, "b")))
                .hasSize(1);
        assertThat(reports(
                        builder -> count(builder, "a"),
                        builder -> builder.stream("b").groupByKey().count(Materialized.as(FIRST_STORE))))
                .isEmpty();
    }

    @Test
    void graceRetentionStoreTypesAndJoinWindowsMayChange() {
        assertThat(reports(
                        builder -> {
                            builder.stream("a")
                                    .groupByKey()
                                    .windowedBy(TimeWindows.ofSizeWithNoGrace(MINUTE))
                                    .count(Materialized.as("s"));
                            builder.table("t", Materialized.as("table"));
                            join(builder, MINUTE);
                        },
                        builder -> {
                            builder.stream("a")
                                    .groupByKey()
                                    .windowedBy(TimeWindows.ofSizeAndGrace(MINUTE, MINUTE))
                                    .count(Materialized.<Object, Long, WindowStore<Bytes, byte[]>>as("s")
                                            .withRetention(HOUR)
                                            .withStoreType(Materialized.StoreType.IN_MEMORY));
                            builder.table("t", Materialized.as(Stores.persistentVersionedKeyValueStore("table", HOUR)));
                            join(builder, HOUR);
                        }))
                .isEmpty();
    }

    @Test
    void aDescriptionIsReadBackAndOneThatIsCutOrOfAnotherVersionIsNot() {
        List<StateLocation> locations =
                List.copyOf(locations(builder -> join(builder, HOUR)).values());
        StateDescription description = new StateDescription(locations, 7, 8, Set.of(9), true);
        byte[] bytes = description.encode();

        assertThat(StateDescription.decode(bytes)).contains(description);
        assertThat(StateDescription.decode(Arrays.copyOf(bytes, bytes.length / 2)))
                .isEmpty();
        bytes[0]++;
        assertThat(StateDescription.decode(bytes)).isEmpty();
    }

    private static final class Idle implements TimerProcessor<Object, Object, Void, Void> {
        @Override
        public void init(ProcessorContext<Void, Void> context, Timers<Object> timers) {}

        @Override
        public void process(Record<Object, Object> record) {}

        @Override
        public void onTimer(Timer<Object> timer) {}
    }

    private static void count(StreamsBuilder builder, String... inputs) {
        List.of(inputs).forEach(input -> builder.stream(input).groupByKey().count());
    }

    private static void countInto(StreamsBuilder builder, String... outputs) {
        KGroupedStream<Object, Object> grouped = builder.stream("in").groupByKey();
        List.of(outputs).forEach(output -> grouped.count().toStream().to(output));
    }

    private static void join(StreamsBuilder builder, Duration span) {
        builder.stream("left")
                .outerJoin(
                        builder.stream("right"), (left, right) -> left, JoinWindows.ofTimeDifferenceWithNoGrace(span));
    }

    private static List<String> reports(Consumer<StreamsBuilder> before, Consumer<StreamsBuilder> after) {
        return Difference.between(locations(before).values(), locations(after)).stream()
                .map(Difference::report)
                .toList();
    }

    private static Map<String, StateLocation> locations(Consumer<StreamsBuilder> steps) {
        StreamsBuilder builder = new StreamsBuilder();
        steps.accept(builder);
        StreamsConfig config = new StreamsConfig(Map.of("application.id", "app", "bootstrap.servers", "unused:1"));
        try {
            Field graph = Topology.class.getDeclaredField("graph");
            graph.setAccessible(true);
            return StateLocations.of(((Graph) graph.get(builder.build())).plan(config));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("A topology no longer has a graph.", e);
        }
    }
}
