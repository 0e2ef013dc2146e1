package io.millrace.examples.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.millrace.api.LosslessSerde;
import io.millrace.json.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;

/** Runs the snippets of docs/manual/serdes.md. */
class SerdesTest extends Snippets {
    @Test
    void ordersAreWrittenAsJson() {
        record Order(String id, BigDecimal amount, Instant placed) {}

        Serde<Order> orders = Json.serde(Order.class);
        Serde<List<Order>> baskets = Json.serde(new TypeReference<List<Order>>() {});
        Serde<Order> capitalized = Json.serde(
                Order.class, Json.mapper().setPropertyNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE));

        Order order = new Order("a", new BigDecimal("19.90"), Instant.EPOCH);
        String json = "{\"id\":\"a\",\"amount\":19.90,\"placed\":\"1970-01-01T00:00:00Z\"}";
        assertThat(orders.serializer().serialize("t", order)).asString(UTF_8).isEqualTo(json);
        assertThat(baskets.deserializer().deserialize("t", ("[" + json + ",{\"new\":1}]").getBytes(UTF_8)))
                .containsExactly(order, new Order(null, null, null));
        assertThat(capitalized.serializer().serialize("t", order))
                .asString(UTF_8)
                .startsWith("{\"Id\":");
    }

    @Test
    void aLosslessListGrows() {
        Serde<List<String>> pages = LosslessSerde.of(Json.serde(new TypeReference<List<String>>() {}));
        builder.<String, String>stream("visits")
                .groupByKey()
                .aggregate(
                        ArrayList::new,
                        (user, page, seen) -> {
                            seen.add(page);
                            return seen;
                        },
                        Materialized.with(Serdes.String(), pages))
                .toStream()
                .to("histories");

        assertThat(run("histories", new StringDeserializer(), "visits ann home 0", "visits ann cart 1"))
                .containsExactly("ann=[\"home\"]", "ann=[\"home\",\"cart\"]");
    }
}
