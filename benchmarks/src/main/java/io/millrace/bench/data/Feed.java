package io.millrace.bench.data;

import static java.util.stream.Collectors.groupingBy;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A workload's input: records evenly spaced in event time, each a function of the seed and its index alone.
 *
 * @param rightShare the share of records that go to the second input topic
 * @param endMs when the record after the last would be due
 */
public record Feed(long seed, int records, double rightShare, double spacingMs, long endMs, Shape shape) {
    private static final String FIRST_KEY = "user-00000";

    public Stream<Event> events() {
        return IntStream.range(0, records).mapToObj(this::event);
    }

    /** Visits each key with its events in time order, holding only one key's events at a time. */
    public void forEachKey(BiConsumer<String, List<Event>> visitor) {
        IntStream.range(0, records)
                .boxed()
                .collect(groupingBy(index -> skewedKey(random(index))))
                .forEach((key, indexes) ->
                        visitor.accept(key, indexes.stream().map(this::event).toList()));
    }

    private Event event(int index) {
        SplittableRandom random = random(index);
        String key = skewedKey(random);
        var value = new StringBuilder(shape.valueBytes())
                .append(endingIn("0000", random.nextInt(10_000)))
                .append(skewedKey(random));
        while (value.length() < shape.valueBytes()) {
            value.append((char) ('a' + random.nextInt(26)));
        }
        return new Event(random.nextDouble() < rightShare, key, value.toString(), timestampMs(index));
    }

    public long timestampMs(int index) {
        return endMs - (long) ((records - index) * spacingMs);
    }

    public SplittableRandom random(int index) {
        return new SplittableRandom((seed << 32) + index).split();
    }

    private String skewedKey(SplittableRandom random) {
        return endingIn(FIRST_KEY, (int) (shape.keys() * Math.pow(random.nextDouble(), shape.skew())));
    }

    /** Writes the number over the end of the pattern, so that all results have one length. */
    private static String endingIn(String pattern, int number) {
        String digits = Integer.toString(number);
        return pattern.substring(0, pattern.length() - digits.length()) + digits;
    }
}
