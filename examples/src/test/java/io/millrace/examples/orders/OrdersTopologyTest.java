package io.millrace.examples.orders;

import static io.millrace.examples.orders.OrdersTopology.AMOUNT;
import static io.millrace.examples.orders.OrdersTopology.ID;
import static io.millrace.examples.orders.OrdersTopology.KEEP;
import static io.millrace.examples.orders.OrdersTopology.ORDER;
import static io.millrace.examples.orders.OrdersTopology.STATUS;
import static io.millrace.examples.orders.OrdersTopology.TIME_TO_PAY;
import static org.apache.kafka.streams.KeyValue.pair;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.orders.OrdersTopology.Order;
import io.millrace.examples.orders.OrdersTopology.Status;
import io.millrace.examples.orders.OrdersTopology.Step;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrdersTopologyTest {
    @Test
    void anOrderIsInvoicedOnceThenPaidOrOverdueThenForgotten(@TempDir Path directory) {
        Map<String, CompletableFuture<BigDecimal>> prices =
                Map.of("tea", new CompletableFuture<>(), "jam", new CompletableFuture<>());
        var settings = new Properties();
        settings.put("state.dir", directory.toString());
        try (var driver = new TopologyTestDriver(OrdersTopology.build("", prices::get), settings)) {
            var orders = driver.createInputTopic("orders", ID.serializer(), ORDER.serializer());
            var payments = driver.createInputTopic("payments", ID.serializer(), AMOUNT.serializer());
            var statuses = driver.createOutputTopic("statuses", ID.deserializer(), STATUS.deserializer());

            orders.pipeInput("a", new Order("tea", 2));
            orders.pipeInput("a", new Order("tea", 2));
            orders.pipeInput("b", new Order("jam", 1));
            prices.get("jam").complete(new BigDecimal("3.10"));
            assertThat(statuses.readKeyValuesToList()).containsExactly(pair("b", status(Step.INVOICED, "3.10")));
            prices.get("tea").complete(new BigDecimal("4.50"));
            assertThat(statuses.readKeyValuesToList()).containsExactly(pair("a", status(Step.INVOICED, "9.00")));

            payments.pipeInput("a", new BigDecimal("9.00"));
            driver.advanceWallClockTime(TIME_TO_PAY);
            assertThat(statuses.readKeyValuesToList())
                    .containsExactly(pair("a", status(Step.PAID, "9.00")), pair("b", new Status(Step.OVERDUE, null)));

            driver.advanceWallClockTime(KEEP);
            assertThat(statuses.readKeyValuesToList()).containsExactlyInAnyOrder(pair("a", null), pair("b", null));
        }
    }

    @Test
    void aPaymentThatOvertakesItsInvoiceCounts(@TempDir Path directory) {
        var price = new CompletableFuture<BigDecimal>();
        var settings = new Properties();
        settings.put("state.dir", directory.toString());
        try (var driver = new TopologyTestDriver(OrdersTopology.build("", item -> price), settings)) {
            driver.createInputTopic("orders", ID.serializer(), ORDER.serializer())
                    .pipeInput("a", new Order("tea", 2));
            driver.createInputTopic("payments", ID.serializer(), AMOUNT.serializer())
                    .pipeInput("a", new BigDecimal("9.00"));
            price.complete(new BigDecimal("4.50"));
            driver.advanceWallClockTime(TIME_TO_PAY);
            assertThat(driver.createOutputTopic("statuses", ID.deserializer(), STATUS.deserializer())
                            .readKeyValuesToList())
                    .containsExactly(pair("a", status(Step.PAID, "9.00")));
        }
    }

    private static Status status(Step step, String amount) {
        return new Status(step, new BigDecimal(amount));
    }
}
