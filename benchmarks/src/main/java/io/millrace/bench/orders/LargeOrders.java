package io.millrace.bench.orders;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Json;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;

/** Keeps half of the orders. */
public final class LargeOrders implements OnOrders {
    @Override
    public String name() {
        return "orders-filter";
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void build(Ports ports) {
        ports.output(ports.left(Order.SERDE).filter((customer, order) -> order.countsAsLarge()), TEXT, Order.SERDE);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        OnOrders.orders(feed)
                .filter(Order::countsAsLarge)
                .forEach(order -> result.add(Wire.text(order.customer()), Json.write(order)));
    }
}
