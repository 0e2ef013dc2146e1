package io.millrace.bench.orders;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Json;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Re-keys orders by product, joins the table of products, and sums each category's revenue by minute. */
public final class Revenue implements OnOrders {
    public static final Duration SIZE = Duration.ofMinutes(1);
    private static final int CATEGORIES = 50;

    /** A row of the table. */
    public record Product(String name, String category) {}

    /** An order with its category. */
    public record Sale(String order, String customer, String category, int quantity, long cents) {}

    /** The aggregate. */
    public record Totals(long sales, long items, long cents) {
        public Totals with(Sale sale) {
            return new Totals(sales + 1, items + sale.quantity, cents + sale.cents);
        }
    }

    private record Cell(String category, long startMs) {}

    public static final Totals NONE = new Totals(0, 0, 0);

    @Override
    public String name() {
        return "orders-rekey";
    }

    @Override
    public boolean repartitions() {
        return true;
    }

    /** The products come first. A small input has only the most popular. */
    private static int products(Feed feed) {
        return Math.min(Order.PRODUCTS, feed.records() / 2);
    }

    private static Product product(int number) {
        return new Product("product-" + number, "category-" + number % CATEGORIES);
    }

    public static Sale sale(Order order, Product product) {
        return new Sale(order.id(), order.customer(), product.category, order.quantity(), order.cents());
    }

    @Override
    public Stream<Event> input(Feed feed) {
        return IntStream.range(0, feed.records())
                .mapToObj(index -> index < products(feed)
                        ? new Event(true, product(index).name, OnOrders.text(product(index)), feed.timestampMs(0) - 1)
                        : OnOrders.eventOf(feed, index));
    }

    @Override
    public void build(Ports ports) {
        var products = ports.right(Ports.json(Product.class)).toTable();
        var totals = ports.left(Order.SERDE)
                .selectKey((customer, order) -> order.product())
                .join(products, Revenue::sale, Joined.with(TEXT, Order.SERDE, null))
                .groupBy((product, sale) -> sale.category, Grouped.with(TEXT, Ports.json(Sale.class)))
                .windowedBy(TimeWindows.ofSizeAndGrace(SIZE, Ports.LONG_GRACE))
                .aggregate(
                        () -> NONE,
                        (category, sale, sum) -> sum.with(sale),
                        Materialized.with(TEXT, Ports.json(Totals.class)));
        ports.output(
                totals.toStream(),
                WindowedSerdes.timeWindowedSerdeFrom(String.class, SIZE.toMillis()),
                Ports.json(Totals.class));
    }

    @Override
    public void expect(Feed feed, Tally result) {
        Map<String, Product> products = IntStream.range(0, products(feed))
                .mapToObj(Revenue::product)
                .collect(Collectors.toMap(Product::name, product -> product));
        Map<Cell, Totals> totals = new HashMap<>();
        for (int index = products(feed); index < feed.records(); index++) {
            Order order = Order.of(feed, index);
            Product product = products.get(order.product());
            if (product != null) {
                Cell cell = new Cell(product.category, feed.timestampMs(index) / SIZE.toMillis() * SIZE.toMillis());
                totals.put(cell, totals.getOrDefault(cell, NONE).with(sale(order, product)));
            }
        }
        totals.forEach((cell, sum) -> result.add(Wire.window(cell.category, cell.startMs), Json.write(sum)));
    }
}
