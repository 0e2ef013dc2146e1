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
public record Feed(long seed, int records, double rightShare, long spacingMs, long endMs) {
    public static final int KEYS = 100_000;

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
        var value = new StringBuilder(Event.VALUE_LENGTH)
                .append(digits(random.nextInt(10_000), Event.AMOUNT_LENGTH))
                .append(skewedKey(random));
        while (value.length() < Event.VALUE_LENGTH) {
            value.append((char) ('a' + random.nextInt(26)));
        }
        return new Event(
                random.nextDouble() < rightShare, key, value.toString(), endMs - (records - index) * spacingMs);
    }

    private SplittableRandom random(int index) {
        return new SplittableRandom((seed << 32) + index).split();
    }

    // Cubing gives the busiest key 2% of the records and the busiest tenth 46%, and leaves no key out.
    private static String skewedKey(SplittableRandom random) {
        double even = random.nextDouble();
        return "user-" + digits((int) (KEYS * even * even * even), 5);
    }

    private static String digits(int number, int length) {
        String text = Integer.toString(number);
        return "0".repeat(length - text.length()) + text;
    }
}
