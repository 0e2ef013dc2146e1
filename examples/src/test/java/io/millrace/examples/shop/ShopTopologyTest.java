package io.millrace.examples.shop;

import static io.millrace.examples.shop.ShopTopology.ACTION;
import static io.millrace.examples.shop.ShopTopology.FIVE_MINUTES;
import static io.millrace.examples.shop.ShopTopology.MINUTES;
import static io.millrace.examples.shop.ShopTopology.ORDER;
import static io.millrace.examples.shop.ShopTopology.SALES;
import static io.millrace.examples.shop.ShopTopology.TEXT;
import static io.millrace.examples.shop.ShopTopology.keysIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.shop.ShopTopology.Action;
import io.millrace.examples.shop.ShopTopology.Order;
import io.millrace.examples.shop.ShopTopology.Sales;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ShopTopologyTest {
    private static final Action VIEW = new Action("view", "/home", false);

    private final TopologyTestDriver driver = new TopologyTestDriver(ShopTopology.build(""));
    private final TestInputTopic<String, Action> actions =
            driver.createInputTopic("actions", TEXT.serializer(), ACTION.serializer());
    private final TestInputTopic<String, Order> orders =
            driver.createInputTopic("orders", TEXT.serializer(), ORDER.serializer());

    @AfterEach
    void close() {
        driver.close();
    }

    @Test
    void countsOnlyKnownHumansPerMinute() {
        actions.pipeInput("a", VIEW, second(0));
        actions.pipeInput("a", VIEW, second(59));
        actions.pipeInput("a", new Action("view", "/home", true), second(59));
        actions.pipeInput(null, VIEW, second(59));
        actions.pipeInput("a", null, second(59));
        actions.pipeInput("a", VIEW, second(60));
        actions.pipeInput("b", VIEW, second(30));

        assertThat(windows("actions-per-minute", MINUTES, Serdes.Long()))
                .isEqualTo(Map.of("a from 0 s", 2L, "a from 60 s", 1L, "b from 0 s", 1L));
    }

    @Test
    void keepsEachUsersLatestActionTidied() {
        actions.pipeInput("a", VIEW, second(0));
        actions.pipeInput("a", new Action(" Click ", "/hats", false), second(1));
        actions.pipeInput("a", new Action("view", "/cart", true), second(2));
        actions.pipeInput("b", VIEW, second(3));

        assertThat(driver.createOutputTopic("latest-action", TEXT.deserializer(), ACTION.deserializer())
                        .readKeyValuesToMap())
                .isEqualTo(Map.of("a", new Action("click", "/hats", false), "b", VIEW));
    }

    @Test
    void totalsOrdersPerRegionEveryFiveMinutes() {
        orders.pipeInput("1", new Order("north", 100), second(0));
        orders.pipeInput("2", new Order("south", 700), second(10));
        orders.pipeInput("3", new Order("north", 40), second(300));
        orders.pipeInput("4", new Order("north", 250), second(299));

        assertThat(windows("sales-by-region", FIVE_MINUTES, SALES))
                .isEqualTo(Map.of(
                        "north from 0 s", new Sales(2, 350),
                        "south from 0 s", new Sales(1, 700),
                        "north from 300 s", new Sales(1, 40)));
    }

    private <V> Map<String, V> windows(String topic, TimeWindows windows, Serde<V> values) {
        var rows = new HashMap<String, V>();
        driver.createOutputTopic(topic, keysIn(windows).deserializer(), values.deserializer())
                .readKeyValuesToMap()
                .forEach((key, value) ->
                        rows.put(key.key() + " from " + key.window().start() / 1000 + " s", value));
        return rows;
    }

    private static Instant second(int second) {
        return Instant.ofEpochSecond(second);
    }
}
