package io.millrace.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.shop.ShopTopology.Action;
import io.millrace.examples.shop.ShopTopology.Order;
import io.millrace.examples.support.Stage;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ShopDemoTest {
    @Test
    @Timeout(300)
    void summaryAccountsForEveryEventOnAnEmbeddedBroker() throws IOException {
        int seconds = 3;
        var clean = new ArrayList<Action>();
        var latestPages = new TreeMap<String, String>();
        var orders = new ArrayList<Order>();
        var sameCustomers = new Customers(
                (user, action, timestampMs) -> {
                    if (user != null && !action.robot()) {
                        clean.add(action);
                        latestPages.put(user, action.page());
                    }
                },
                (id, order, timestampMs) -> orders.add(order));
        for (int visit = 0; visit < seconds * ShopDemo.VISITS_PER_SECOND; visit++) {
            sameCustomers.visit(0);
        }
        assertThat(clean).hasSizeBetween(1, 29);
        assertThat(orders).isNotEmpty();

        var out = new StringWriter();
        try (var stage = Stage.open("shop", null)) {
            var console = new AtomicReference<URI>();
            stage.withConsole(0, console::set);
            new ShopDemo(stage, new PrintWriter(out)).run(seconds);

            assertThat(console.get().resolve("/api/status").toURL().openStream())
                    .asString(UTF_8)
                    .contains("actions-per-minute");
        }

        String worth = ShopDemo.dollars(orders.stream().mapToLong(Order::cents).sum());
        assertThat(out.toString())
                .contains("30 actions sent, " + clean.size() + " counted")
                .contains(orders.size() + " orders sent, " + orders.size() + " totalled, worth " + worth);
        latestPages.forEach(
                (user, page) -> assertThat(out.toString()).containsPattern("(?m)^  " + user + " +[a-z]+ " + page));
    }
}
