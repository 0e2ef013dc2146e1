package io.millrace.bench.orders;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.workload.Ports;
import org.apache.kafka.streams.kstream.Materialized;

/** Aggregates each customer's orders. */
public final class Profiles implements OnOrders {
    @Override
    public String name() {
        return "orders-profile";
    }

    @Override
    public void build(Ports ports) {
        var profiles = ports.left(Order.SERDE)
                .groupByKey()
                .aggregate(
                        () -> Profile.NONE,
                        (customer, order, profile) -> profile.with(order),
                        Materialized.with(TEXT, Profile.SERDE));
        ports.output(profiles.toStream(), TEXT, Profile.SERDE);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        Profile.tally(OnOrders.orders(feed), result);
    }
}
