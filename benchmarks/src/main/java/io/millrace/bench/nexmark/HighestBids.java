package io.millrace.bench.nexmark;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Json;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.nexmark.Activity.Bid;
import io.millrace.bench.workload.Ports;
import java.util.Comparator;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.TimeWindows;

/** Gives the highest bid of each ten seconds: first in each auction, and then among those. */
final class HighestBids extends Query {
    private static final BinaryOperator<Bid> HIGHER =
            BinaryOperator.maxBy(Comparator.comparingLong(Bid::price).thenComparingLong(Bid::timeMs));

    HighestBids() {
        super("q7");
    }

    @Override
    void build(KStream<String, Activity> site, Ports ports) {
        KTable<Long, Bid> highest = bids(site)
                .groupByKey(Grouped.with(TEXT, BID))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(WINDOW))
                .reduce(HIGHER::apply)
                .toStream()
                .groupBy((cell, bid) -> cell.window().start(), Grouped.with(Serdes.Long(), BID))
                .reduce(HIGHER::apply);
        ports.output(highest.toStream(), Serdes.Long(), BID);
    }

    @Override
    void expect(Generator site, Tally result) {
        site.bids()
                .collect(Collectors.toMap(bid -> windowStartMs(bid.timeMs()), bid -> bid, HIGHER))
                .forEach((startMs, bid) -> result.add(Wire.number(startMs), Json.write(bid)));
    }
}
