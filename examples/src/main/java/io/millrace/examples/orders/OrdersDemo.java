package io.millrace.examples.orders;

import static io.millrace.examples.orders.OrdersTopology.AMOUNT;
import static io.millrace.examples.orders.OrdersTopology.ID;
import static io.millrace.examples.orders.OrdersTopology.ORDER;
import static io.millrace.examples.orders.OrdersTopology.STATUS;

import io.millrace.examples.orders.OrdersTopology.Order;
import io.millrace.examples.orders.OrdersTopology.Status;
import io.millrace.examples.orders.OrdersTopology.Step;
import io.millrace.examples.support.Stage;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends each of a few orders twice, pays all but one, and prints their statuses until all have expired. */
public final class OrdersDemo {
    private static final List<Order> ORDERS =
            List.of(new Order("tea", 2), new Order("jam", 1), new Order("bread", 4), new Order("tea", 1));
    private static final String NEVER_PAID = "order-2";

    private final Stage stage;
    private final PrintWriter out;
    private final Stage.Input<BigDecimal> payments;
    private final Set<String> settled = new HashSet<>();
    private final Set<String> forgotten = new HashSet<>();

    public OrdersDemo(Stage stage, PrintWriter out) {
        this.stage = stage;
        this.out = out;
        this.payments = stage.input("payments", AMOUNT);
    }

    public void run() throws IOException {
        out.printf("Taking orders, on Kafka at %s.%n%n", stage.bootstrapServers());
        try (var prices = new PriceService()) {
            Stage.Input<Order> orders = stage.input("orders", ORDER);
            stage.output("statuses", ID, STATUS, this::show);
            stage.start(OrdersTopology.build(stage.prefix(), prices::priceOf));
            for (int sent = 0; sent < 2 * ORDERS.size(); sent++) {
                int index = sent % ORDERS.size();
                orders.send("order-" + (index + 1), ORDERS.get(index), System.currentTimeMillis());
            }
            stage.waitUntil(() -> forgotten.size() == ORDERS.size());
            out.printf(
                    "%n%d orders were each sent twice. The price service got %d requests, and refused the first.%n",
                    ORDERS.size(), prices.requests());
        }
    }

    private void show(String id, @Nullable Status status) {
        if (status == null) {
            out.printf("%s  expired%n", id);
            if (settled.contains(id)) {
                forgotten.add(id);
            }
            return;
        }
        String step = status.step().name().toLowerCase(Locale.ROOT);
        out.printf("%s  %s%s%n", id, step, status.amount() == null ? "" : " $" + status.amount());
        boolean pays = !id.equals(NEVER_PAID);
        if (status.step() == Step.INVOICED && pays) {
            payments.send(id, Objects.requireNonNull(status.amount()), System.currentTimeMillis());
        } else if (status.step() == (pays ? Step.PAID : Step.OVERDUE)) {
            settled.add(id);
        }
    }
}
