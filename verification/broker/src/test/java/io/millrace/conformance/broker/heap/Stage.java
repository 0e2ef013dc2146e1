package io.millrace.conformance.broker.heap;

import static io.millrace.conformance.broker.heap.Payloads.idOf;
import static io.millrace.conformance.broker.heap.Payloads.isTick;
import static java.util.Comparator.comparingLong;
import static java.util.function.BinaryOperator.maxBy;
import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.Suppressed.BufferConfig;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.jspecify.annotations.Nullable;

/** The links of a generated chain: each in the DSL, and as plain Java that sees its whole input. All pass ticks on. */
public enum Stage {
    FAN_OUT {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            return stream.processValues(() -> new Splitter(load));
        }

        @Override
        Stream<Item> compute(List<Item> items, Load load) {
            return items.stream().flatMap(load::childrenOf);
        }
    },

    REPARTITION {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            return stream.selectKey((key, value) -> load.keyOf(idOf(value))).repartition();
        }

        @Override
        Stream<Item> compute(List<Item> items, Load load) {
            return items.stream().map(item -> item.withKey(load.keyOf(item.id())));
        }
    },

    /** Keeps every record, and reads its whole store now and then. */
    SCAN {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            return stream.processValues(Keeper.scanning(load));
        }
    },

    /** Keeps every record, and opens iterators that it never closes. */
    LEAK {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            return stream.processValues(Keeper.leaking(load));
        }
    },

    /** A table with a row for each record, behind a cache. */
    CACHE {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            return byId(stream).toStream();
        }

        @Override
        Stream<Item> compute(List<Item> items, Load load) {
            return keyedById(items);
        }
    },

    /** Keeps records until a punctuator forwards and deletes them all. */
    SWEEP {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            return stream.process(Sweeper.supplier());
        }

        @Override
        Stream<Item> compute(List<Item> items, Load load) {
            return keyedById(items);
        }
    },

    SUPPRESS {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            return byId(stream)
                    .suppress(Suppressed.untilTimeLimit(HOUR, BufferConfig.unbounded()))
                    .toStream();
        }

        @Override
        Stream<Item> compute(List<Item> items, Load load) {
            return keyedById(items);
        }
    },

    /** Every row refers to one row of another table, which comes last. */
    FOREIGN_KEY {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            KTable<Long, byte[]> parent = stream.filter((key, value) -> idOf(value) == Load.FIRST_TICK)
                    .selectKey((key, value) -> 0L)
                    .toTable();
            return byId(stream.filterNot((key, value) -> isTick(value)))
                    .join(parent, value -> 0L, (value, tick) -> value)
                    .toStream()
                    .filter((key, value) -> value != null)
                    .merge(stream.filter((key, value) -> isTick(value)));
        }

        @Override
        Stream<Item> compute(List<Item> items, Load load) {
            return keyedById(items);
        }
    },

    /** A left join with one record, which meets all of its key and day at once. The rest fall due after a night. */
    JOIN {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            long probe = probe(load);
            return stream.filter((key, value) -> idOf(value) != probe)
                    .leftJoin(
                            stream.filter((key, value) -> idOf(value) == probe),
                            (byte[] left, byte @Nullable [] right) ->
                                    isTick(left) ? left : load.payloads().of(joined(idOf(left), right != null)),
                            JoinWindows.ofTimeDifferenceWithNoGrace(HOUR));
        }

        @Override
        Stream<Item> compute(List<Item> items, Load load) {
            Item probe = items.stream()
                    .filter(item -> item.id() == probe(load))
                    .findAny()
                    .orElseThrow();
            return items.stream()
                    .filter(item -> !item.equals(probe))
                    .map(item -> item.withId(joined(
                            item.id(),
                            item.key() == probe.key()
                                    && Math.abs(item.timestampMs() - probe.timestampMs()) <= HOUR.toMillis())));
        }

        /** The last id that gets here. */
        private static long probe(Load load) {
            int inputs = load.items() / load.fanOut();
            boolean fannedOut = load.stages().indexOf(FAN_OUT) < load.stages().indexOf(JOIN);
            return (fannedOut ? (long) inputs * load.fanOut() : inputs) - 1;
        }

        private static long joined(long id, boolean matched) {
            return 2 * id + (matched ? 1 : 0);
        }
    },

    /** The highest id of each key and hour, once that has closed. */
    WINDOW {
        @Override
        KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load) {
            return stream.groupByKey()
                    .windowedBy(TimeWindows.ofSizeWithNoGrace(HOUR))
                    .emitStrategy(EmitStrategy.onWindowClose())
                    .reduce((a, b) -> idOf(a) > idOf(b) ? a : b)
                    .toStream((window, value) -> window.key());
        }

        @Override
        Stream<Item> compute(List<Item> items, Load load) {
            return items.stream()
                    .collect(toMap(
                            item -> List.of(item.key(), item.timestampMs() / HOUR.toMillis()),
                            item -> item,
                            maxBy(comparingLong(Item::id))))
                    .values()
                    .stream();
        }
    };

    private static final Duration HOUR = Duration.ofHours(1);

    abstract KStream<Long, byte[]> build(KStream<Long, byte[]> stream, Load load);

    Stream<Item> compute(List<Item> items, Load load) {
        return items.stream();
    }

    /** Whether its results depend on timestamps. */
    boolean needsOrder() {
        return this == JOIN || this == WINDOW;
    }

    /** Whether its records leave late, or with other timestamps. */
    boolean delays() {
        return compareTo(SWEEP) >= 0;
    }

    private static KTable<Long, byte[]> byId(KStream<Long, byte[]> stream) {
        return stream.groupBy((key, value) -> idOf(value)).reduce((first, repeat) -> first);
    }

    private static Stream<Item> keyedById(List<Item> items) {
        return items.stream().map(item -> item.withKey(item.id()));
    }
}
