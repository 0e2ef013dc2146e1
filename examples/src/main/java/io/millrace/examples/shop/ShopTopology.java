package io.millrace.examples.shop;

import io.millrace.json.Json;
import java.time.Duration;
import java.util.Locale;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** What a shop wants to know about its users' actions, which are keyed by user, and its orders. */
public final class ShopTopology {
    public record Action(String type, String page, boolean robot) {}

    public record Order(String region, long cents) {}

    public record Sales(long orders, long cents) {
        Sales add(Order order) {
            return new Sales(orders + 1, cents + order.cents());
        }
    }

    static final TimeWindows MINUTES = TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofMinutes(1));
    static final TimeWindows FIVE_MINUTES = TimeWindows.ofSizeAndGrace(Duration.ofMinutes(5), Duration.ofMinutes(1));

    static final Serde<String> TEXT = Serdes.String();
    static final Serde<Action> ACTION = Json.serde(Action.class);
    static final Serde<Order> ORDER = Json.serde(Order.class);
    static final Serde<Sales> SALES = Json.serde(Sales.class);

    private ShopTopology() {}

    /** Every topic's name begins with {@code prefix}. */
    public static Topology build(String prefix) {
        var builder = new StreamsBuilder();

        KStream<String, Action> actions = builder.stream(prefix + "actions", Consumed.with(TEXT, ACTION))
                .filter((user, action) -> user != null && action != null && !action.robot())
                .mapValues(action -> new Action(action.type().strip().toLowerCase(Locale.ROOT), action.page(), false));

        actions.groupByKey()
                .windowedBy(MINUTES)
                .count()
                .toStream()
                .to(prefix + "actions-per-minute", Produced.with(keysIn(MINUTES), Serdes.Long()));

        actions.groupByKey(Grouped.with(TEXT, ACTION))
                .reduce((earlier, later) -> later)
                .toStream()
                .to(prefix + "latest-action", Produced.with(TEXT, ACTION));

        builder.stream(prefix + "orders", Consumed.with(TEXT, ORDER))
                .filter((id, order) -> order != null)
                .groupBy((id, order) -> order.region(), Grouped.with("by-region", TEXT, ORDER))
                .windowedBy(FIVE_MINUTES)
                .aggregate(
                        () -> new Sales(0, 0),
                        (region, order, sales) -> sales.add(order),
                        Materialized.with(TEXT, SALES))
                .toStream()
                .to(prefix + "sales-by-region", Produced.with(keysIn(FIVE_MINUTES), SALES));

        return builder.build();
    }

    static Serde<Windowed<String>> keysIn(TimeWindows windows) {
        return WindowedSerdes.timeWindowedSerdeFrom(String.class, windows.size());
    }
}
