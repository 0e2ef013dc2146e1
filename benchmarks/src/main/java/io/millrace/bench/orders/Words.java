package io.millrace.bench.orders;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Grouped;

/** Counts the words of the orders' notes. */
public final class Words implements OnOrders {
    @Override
    public String name() {
        return "orders-words";
    }

    @Override
    public int defaultRecords() {
        return 1_000_000;
    }

    @Override
    public boolean repartitions() {
        return true;
    }

    @Override
    public void build(Ports ports) {
        var counts = ports.left(Order.SERDE)
                .flatMapValues(Order::words)
                .groupBy((customer, word) -> word, Grouped.with(TEXT, TEXT))
                .count();
        ports.output(counts.toStream(), TEXT, Serdes.Long());
    }

    @Override
    public void expect(Feed feed, Tally result) {
        OnOrders.orders(feed)
                .flatMap(order -> order.words().stream())
                .collect(Collectors.groupingBy(word -> word, Collectors.counting()))
                .forEach((word, count) -> result.add(Wire.text(word), Wire.number(count)));
    }
}
