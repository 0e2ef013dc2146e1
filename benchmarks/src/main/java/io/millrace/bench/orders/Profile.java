package io.millrace.bench.orders;

import io.millrace.bench.data.Json;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;

/** What a customer has ordered so far, in about 170 bytes of JSON. */
public record Profile(
        String customer,
        long orders,
        long items,
        long cents,
        long maxCents,
        long firstMs,
        long lastMs,
        String lastProduct) {
    public static final Profile NONE = new Profile("", 0, 0, 0, 0, Long.MAX_VALUE, 0, "");
    static final Serde<Profile> SERDE = Ports.json(Profile.class);

    public Profile with(Order order) {
        return new Profile(
                order.customer(),
                orders + 1,
                items + order.quantity(),
                cents + order.cents(),
                Math.max(maxCents, order.cents()),
                Math.min(firstMs, order.placedMs()),
                order.placedMs(),
                order.product());
    }

    static void tally(Stream<Order> orders, Tally result) {
        Map<String, Profile> profiles = new HashMap<>();
        orders.forEach(order -> profiles.put(
                order.customer(), profiles.getOrDefault(order.customer(), NONE).with(order)));
        profiles.forEach((customer, profile) -> result.add(Wire.text(customer), Json.write(profile)));
    }
}
