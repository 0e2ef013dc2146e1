package io.millrace.simulation;

import io.millrace.simulation.Expectation.Kind;
import io.millrace.simulation.Expectation.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.KeyValueStore;

/** The topologies. Each builds itself, and says in plain Java what it must have written for a given input. */
enum Workload implements Script {
    COPY {
        @Override
        public List<Expectation> build(StreamsBuilder builder) {
            publish(stream(builder, LEFT));
            return List.of(Expectation.of(OUT, Kind.RECORDS, input -> rekeyed(input.of(LEFT), Event::key)));
        }
    },
    COUNT {
        @Override
        public List<Expectation> build(StreamsBuilder builder) {
            publish(stream(builder, LEFT)
                    .groupByKey()
                    .count(Materialized.as("counts"))
                    .toStream());
            return countsOf(LEFT);
        }
    },
    REGROUPED_COUNT {
        @Override
        public List<Expectation> build(StreamsBuilder builder) {
            publish(stream(builder, LEFT)
                    .selectKey((key, value) -> groupOf(value))
                    .repartition(Repartitioned.<String, String>as("groups").withStreamPartitioner(byLetter()))
                    .groupByKey()
                    .count(Materialized.as("counts"))
                    .toStream());
            String groups = APPLICATION + "-groups-repartition";
            List<Expectation> all = new ArrayList<>(countsOf(groups));
            all.add(Expectation.of(
                    groups, Kind.RECORDS, input -> rekeyed(input.of(LEFT), event -> groupOf(orEnd(event.value())))));
            return all;
        }
    },
    /** Each key collects its values until an end deletes its row. */
    BASKETS {
        @Override
        public List<Expectation> build(StreamsBuilder builder) {
            publish(stream(builder, LEFT)
                    .groupByKey()
                    .aggregate(
                            () -> null,
                            (key, value, basket) -> collect(basket, value),
                            Materialized.<String, String, KeyValueStore<Bytes, byte[]>>as("baskets"))
                    .toStream());
            Function<Expectation.Input, Map<String, String>> baskets = input -> {
                Map<String, String> table = new HashMap<>();
                input.of(LEFT)
                        .forEach(event ->
                                table.compute(event.key(), (key, basket) -> collect(basket, orEnd(event.value()))));
                return table;
            };
            return List.of(
                    Expectation.ofTable(OUT, Kind.LISTS, baskets),
                    Expectation.ofTable(changelog("baskets"), Kind.LISTS, baskets));
        }
    },
    WINDOWS {
        @Override
        public List<Expectation> build(StreamsBuilder builder) {
            publishWindows(countPerWindow(builder));
            return List.of(Expectation.ofTable(OUT, Kind.COUNTS, input -> counts(input.of(LEFT), Workload::windowOf)));
        }
    },
    FINAL_WINDOWS {
        @Override
        public List<Expectation> build(StreamsBuilder builder) {
            publishWindows(countPerWindow(builder)
                    .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())));
            return List.of(Expectation.ofTable(OUT, Kind.FINAL_COUNTS, input -> {
                List<Event> events = input.of(LEFT);
                Map<Integer, Long> open = new HashMap<>();
                events.forEach(event -> open.merge(event.partition(), startOf(event), Math::max));
                return counts(
                        events.stream()
                                .filter(event -> startOf(event) < open.get(event.partition()))
                                .toList(),
                        Workload::windowOf);
            }));
        }
    },
    STREAM_JOIN {
        @Override
        public List<Expectation> build(StreamsBuilder builder) {
            publish(stream(builder, LEFT)
                    .join(
                            stream(builder, RIGHT),
                            Workload::pair,
                            JoinWindows.ofTimeDifferenceAndGrace(Duration.ofMillis(WINDOW_MS), Duration.ofHours(1))));
            return List.of(Expectation.of(OUT, Kind.RECORDS, input -> {
                List<Event> rights = input.of(RIGHT);
                List<Row> pairs = new ArrayList<>();
                for (Event left : input.of(LEFT)) {
                    for (Event right : rights) {
                        if (left.key().equals(right.key())
                                && Math.abs(left.timestampMs() - right.timestampMs()) <= WINDOW_MS) {
                            pairs.add(new Row(left.key(), pair(orEnd(left.value()), orEnd(right.value()))));
                        }
                    }
                }
                return pairs;
            }));
        }
    },
    /** When the topology is optimized, its source topics serve as changelogs. */
    TABLE_JOIN {
        @Override
        public List<Expectation> build(StreamsBuilder builder) {
            KTable<String, String> left = builder.table(LEFT, Materialized.as(LEFT));
            KTable<String, String> right = builder.table(RIGHT, Materialized.as(RIGHT));
            publish(left.join(right, Workload::pair).toStream());
            return List.of(
                    Expectation.ofTable(changelog(LEFT), Kind.LISTS, input -> Expectation.latest(input.of(LEFT))),
                    Expectation.ofTable(changelog(RIGHT), Kind.LISTS, input -> Expectation.latest(input.of(RIGHT))),
                    Expectation.ofTable(OUT, Kind.ORDER_DEPENDENT, input -> {
                        Map<String, String> joined = Expectation.latest(input.of(LEFT));
                        Map<String, String> rights = Expectation.latest(input.of(RIGHT));
                        joined.keySet().retainAll(rights.keySet());
                        joined.replaceAll((key, value) -> pair(value, rights.get(key)));
                        return joined;
                    }));
        }
    };

    static final String APPLICATION = "app";
    static final String LEFT = "left";
    static final String RIGHT = "right";
    static final String OUT = "out";

    private static final long WINDOW_MS = 1_000;
    /** Stands for a null value in a stream, which most operators would drop. */
    private static final String END = "end";

    @Override
    public Feed feed(World world) {
        return new OrderedFeed(world);
    }

    private static KStream<String, String> stream(StreamsBuilder builder, String topic) {
        return builder.<String, String>stream(topic).mapValues(value -> orEnd(value));
    }

    private static String orEnd(String value) {
        return Objects.requireNonNullElse(value, END);
    }

    private static <V> void publish(KStream<String, V> results) {
        results.mapValues(value -> Objects.toString(value, null))
                .to(OUT, Produced.with(Serdes.String(), Serdes.String(), byLetter()));
    }

    private static void publishWindows(KTable<Windowed<String>, Long> counts) {
        publish(counts.toStream(
                (window, count) -> window.key() + "@" + window.window().start()));
    }

    /** Keeps a task's results in the partition of its own number, so that each has one rightful writer. */
    @SuppressWarnings("removal") // It is still the one method that a partitioner must have.
    private static StreamPartitioner<String, String> byLetter() {
        return (topic, key, value, partitions) -> Optional.of(Set.of(Event.partitionOf(key, partitions)));
    }

    private static KTable<Windowed<String>, Long> countPerWindow(StreamsBuilder builder) {
        return stream(builder, LEFT)
                .groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(WINDOW_MS)))
                .count(Materialized.as("windows"));
    }

    private static String changelog(String store) {
        return APPLICATION + "-" + store + "-changelog";
    }

    private static String groupOf(String value) {
        return Character.toString('p' + Math.floorMod(value.hashCode(), 4));
    }

    private static String collect(String basket, String value) {
        if (value.equals(END)) {
            return null;
        }
        return basket == null ? value : basket + " " + value;
    }

    private static String pair(String left, String right) {
        return left + "+" + right;
    }

    private static long startOf(Event event) {
        return event.timestampMs() - event.timestampMs() % WINDOW_MS;
    }

    private static String windowOf(Event event) {
        return event.key() + "@" + startOf(event);
    }

    private static List<Row> rekeyed(List<Event> events, Function<Event, String> key) {
        return events.stream()
                .map(event -> new Row(key.apply(event), orEnd(event.value())))
                .toList();
    }

    private static Map<String, String> counts(List<Event> events, Function<Event, String> key) {
        return events.stream()
                .collect(Collectors.groupingBy(
                        key, Collectors.collectingAndThen(Collectors.counting(), String::valueOf)));
    }

    private static List<Expectation> countsOf(String topic) {
        Function<Expectation.Input, Map<String, String>> counts = input -> counts(input.of(topic), Event::key);
        return List.of(
                Expectation.ofTable(OUT, Kind.COUNTS, counts),
                Expectation.ofTable(changelog("counts"), Kind.COUNTS, counts).ofLongs());
    }
}
