package io.millrace.conformance.broker.heap;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;

/**
 * An application and its input, as a seed draws them. The scale changes only how much input there is.
 *
 * @param items how many records the stream has where it is widest
 * @param fanOut how many records {@link Stage#FAN_OUT} makes of one
 * @param hotPercent the share of the records that have the key 0
 * @param nights how often a day passes between two records of the input
 * @param deadLetters whether the application has a topic for them, so that each send has a handler
 */
public record Load(
        List<Stage> stages,
        Payloads payloads,
        int items,
        int fanOut,
        int keys,
        int hotPercent,
        int nights,
        int partitions,
        int threads,
        String compression,
        boolean exactlyOnce,
        boolean deadLetters) {
    static final long FIRST_TICK = -1;

    private static final long START_MS = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    /** Ten times this is more than the heap. */
    private static final int BYTES = 16 << 20;

    /** About what a record takes on the heap beyond its value. */
    private static final int OVERHEAD_BYTES = 500;

    private static final int TICKS_PER_PARTITION = 20;

    public static Load draw(long seed, int scale) {
        SplittableRandom random = new SplittableRandom(seed);
        int recordBytes = oneOf(random, 10, 100, 1_000, 10_000, 100_000, 1_000_000);
        int items = scale * (BYTES / (recordBytes + OVERHEAD_BYTES));
        List<Stage> stages = drawStages(random);
        int fanOut = Math.min(items / 2, oneOf(random, 4, 100, items / 2));
        return new Load(
                stages,
                new Payloads(recordBytes, random.nextBoolean()),
                items,
                stages.contains(Stage.FAN_OUT) ? fanOut : 1,
                oneOf(random, 10, items),
                oneOf(random, 0, 50, 100),
                oneOf(random, 0, 1, 5),
                oneOf(random, 1, 4, 32),
                oneOf(random, 1, 1, 2),
                oneOf(random, "none", "none", "gzip", "snappy", "lz4", "zstd"),
                random.nextInt(3) == 0,
                random.nextInt(4) == 0);
    }

    private static List<Stage> drawStages(SplittableRandom random) {
        List<Stage> stages = new ArrayList<>();
        if (random.nextInt(3) == 0) {
            stages.add(Stage.FAN_OUT);
        }
        int count = stages.size() + random.nextInt(1, 4);
        while (stages.size() < count) {
            Stage next = oneOf(random, Stage.values());
            if (!stages.contains(next) && !(next.needsOrder() && stages.stream().anyMatch(Stage::delays))) {
                stages.add(next);
            }
        }
        return stages;
    }

    @SafeVarargs
    private static <T> T oneOf(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** In the order of time. All that lies between two nights fits one window of a join. */
    public List<Item> input() {
        int count = items / fanOut;
        return LongStream.range(0, count)
                .mapToObj(id -> new Item(keyOf(id), id, START_MS + id * fanOut + id * (nights + 1) / count * DAY_MS))
                .toList();
    }

    /** Ticks for every partition, a day after the last round. Each stage that delays its records needs a round. */
    public List<Item> ticks(int round) {
        int count = TICKS_PER_PARTITION * partitions;
        return LongStream.range(0, count)
                .map(tick -> FIRST_TICK - tick - (long) round * count)
                .mapToObj(id -> new Item(id, id, START_MS + (nights + 2 + round) * DAY_MS))
                .toList();
    }

    Stream<Item> childrenOf(Item parent) {
        return LongStream.range(0, fanOut)
                .mapToObj(i -> new Item(parent.key(), parent.id() * fanOut + i, parent.timestampMs() + i));
    }

    long keyOf(long id) {
        SplittableRandom random = new SplittableRandom(id);
        return id < 0 ? id : random.nextInt(100) < hotPercent ? 0 : random.nextInt(keys);
    }

    public Topology topology(String in, String out) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<Long, byte[]> stream = builder.stream(in);
        for (Stage stage : stages) {
            stream = stage.build(stream, this);
        }
        stream.filterNot((key, value) -> Payloads.isTick(value)).to(out);
        return builder.build();
    }

    /** The output, in no order and with timestamps that mean nothing. */
    public List<Item> expected() {
        Stream<Item> stream = input().stream();
        for (Stage stage : stages) {
            stream = stage.compute(stream.toList(), this);
        }
        return stream.toList();
    }
}
