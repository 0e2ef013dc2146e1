package io.millrace.examples.shop;

import static io.millrace.examples.shop.ShopTopology.ACTION;
import static io.millrace.examples.shop.ShopTopology.FIVE_MINUTES;
import static io.millrace.examples.shop.ShopTopology.MINUTES;
import static io.millrace.examples.shop.ShopTopology.ORDER;
import static io.millrace.examples.shop.ShopTopology.SALES;
import static io.millrace.examples.shop.ShopTopology.TEXT;
import static io.millrace.examples.shop.ShopTopology.keysIn;

import io.millrace.examples.shop.ShopTopology.Action;
import io.millrace.examples.shop.ShopTopology.Sales;
import io.millrace.examples.support.Stage;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Windowed;

/** Runs {@link ShopTopology} on live events, and prints its results as they change and once more at the end. */
public final class ShopDemo {
    static final int VISITS_PER_SECOND = 10;
    private static final DateTimeFormatter CLOCK =
            DateTimeFormatter.ofPattern("HH:mm").withZone(ZoneId.systemDefault());

    private final Stage stage;
    private final PrintWriter out;
    private final Board<Long> perMinute = new Board<>("Actions per minute", Object::toString);
    private final Board<Action> latest = new Board<>("Latest action", action -> action.type() + " " + action.page());
    private final Board<Sales> sales =
            new Board<>("Sales per 5 minutes", total -> dollars(total.cents()) + " (" + total.orders() + ")");
    private final List<Board<?>> boards = List.of(perMinute, latest, sales);

    public ShopDemo(Stage stage, PrintWriter out) {
        this.stage = stage;
        this.out = out;
    }

    public void run(int seconds) {
        out.printf("The shop opens for %d s, on Kafka at %s.%n%n", seconds, stage.bootstrapServers());
        Customers customers = open();
        serve(
                customers,
                (long) seconds * VISITS_PER_SECOND,
                second -> boards.forEach(board -> board.printChanges(out, second)));
        stage.finish();
        printSummary(customers);
    }

    /** Runs until the process is told to stop, and prints no results. */
    public void stayOpen() {
        out.printf("The shop is open, on Kafka at %s. Ctrl-C closes it.%n", stage.bootstrapServers());
        serve(open(), Long.MAX_VALUE, second -> {});
    }

    private Customers open() {
        var customers = new Customers(stage.input("actions", ACTION), stage.input("orders", ORDER));
        stage.output("actions-per-minute", keysIn(MINUTES), Serdes.Long(), (key, n) -> perMinute.put(row(key), n));
        stage.output("latest-action", TEXT, ACTION, latest::put);
        stage.output("sales-by-region", keysIn(FIVE_MINUTES), SALES, (key, total) -> sales.put(row(key), total));
        stage.start(ShopTopology.build(stage.prefix()));
        return customers;
    }

    private void serve(Customers customers, long visits, LongConsumer eachSecond) {
        long openedNanos = System.nanoTime();
        for (long visit = 1; visit <= visits; visit++) {
            customers.visit(System.currentTimeMillis());
            long dueNanos = TimeUnit.SECONDS.toNanos(visit) / VISITS_PER_SECOND;
            stage.waitUntil(() -> System.nanoTime() - openedNanos >= dueNanos);
            if (visit % VISITS_PER_SECOND == 0) {
                eachSecond.accept(visit / VISITS_PER_SECOND);
            }
        }
    }

    private void printSummary(Customers customers) {
        out.printf("%nSummary%n");
        out.printf(
                "  %d actions sent, %d counted; the rest were robots' or anonymous%n",
                customers.actionsSent(),
                perMinute.values().stream().mapToLong(Long::longValue).sum());
        out.printf(
                "  %d orders sent, %d totalled, worth %s%n",
                customers.ordersSent(),
                sales.values().stream().mapToLong(Sales::orders).sum(),
                dollars(sales.values().stream().mapToLong(Sales::cents).sum()));
        boards.forEach(board -> board.printAll(out));
    }

    private static String row(Windowed<String> key) {
        return CLOCK.format(key.window().startTime()) + " " + key.key();
    }

    static String dollars(long cents) {
        return "$" + BigDecimal.valueOf(cents, 2);
    }
}
