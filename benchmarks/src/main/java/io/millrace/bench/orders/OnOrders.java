package io.millrace.bench.orders;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Json;
import io.millrace.bench.data.Shape;
import io.millrace.bench.workload.Workload;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A workload whose input is orders, keyed by customer. */
interface OnOrders extends Workload {
    @Override
    default int defaultRecords() {
        return 2_000_000;
    }

    @Override
    default Shape shape() {
        return new Shape(50_000, 3, 200);
    }

    @Override
    default Stream<Event> input(Feed feed) {
        return IntStream.range(0, feed.records()).mapToObj(index -> eventOf(feed, index));
    }

    static Event eventOf(Feed feed, int index) {
        Order order = Order.of(feed, index);
        return new Event(false, order.customer(), text(order), feed.timestampMs(index));
    }

    static String text(Object value) {
        return new String(Json.write(value), StandardCharsets.UTF_8);
    }

    static Stream<Order> orders(Feed feed) {
        return IntStream.range(0, feed.records()).mapToObj(index -> Order.of(feed, index));
    }
}
