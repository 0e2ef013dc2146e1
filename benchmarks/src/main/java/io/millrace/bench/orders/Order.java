package io.millrace.bench.orders;

import io.millrace.bench.data.Feed;
import io.millrace.bench.workload.Ports;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import org.apache.kafka.common.serialization.Serde;

/** About 200 bytes of JSON. */
public record Order(
        String id,
        String customer,
        String product,
        int quantity,
        long cents,
        String currency,
        String channel,
        String note,
        long placedMs) {
    static final int PRODUCTS = 2_000;
    static final Serde<Order> SERDE = Ports.json(Order.class);

    private static final List<String> CHANNELS = List.of("web", "app", "store", "phone");
    private static final int WORDS = 5_000;

    /** One in twenty repeats the order before it, as a producer's retry would. */
    static Order of(Feed feed, int index) {
        int original = index > 0 && feed.random(index).nextInt(20) == 0 ? index - 1 : index;
        SplittableRandom random = feed.random(original).split();
        StringJoiner note = new StringJoiner(" ");
        for (int word = 0; word < 6; word++) {
            note.add("w" + Integer.toString(skewed(random, WORDS, 3) * 7_919, Character.MAX_RADIX));
        }
        return new Order(
                "order-" + original,
                "customer-" + skewed(random, feed.shape().keys(), feed.shape().skew()),
                "product-" + skewed(random, PRODUCTS, 2),
                1 + random.nextInt(5),
                random.nextInt(10_000),
                "EUR",
                CHANNELS.get(random.nextInt(CHANNELS.size())),
                note.toString(),
                feed.timestampMs(original));
    }

    public boolean countsAsLarge() {
        return cents >= 5_000;
    }

    public List<String> words() {
        return List.of(note.split(" ", -1));
    }

    private static int skewed(SplittableRandom random, int count, int skew) {
        return (int) (count * Math.pow(random.nextDouble(), skew));
    }
}
