package io.millrace.bench.nexmark;

import static io.millrace.bench.workload.Ports.LONG_GRACE;
import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Gives the names of the people who joined and opened an auction in the same ten seconds. */
final class NewSellers extends Query {
    /** The name is empty until the person is seen. */
    record Seen(String name, boolean sells) {}

    private record Cell(long person, long startMs) {}

    NewSellers() {
        super("q8");
    }

    @Override
    void build(KStream<String, Activity> site, Ports ports) {
        var bySeller =
                auctions(site).groupBy((id, auction) -> Long.toString(auction.seller()), Grouped.with(TEXT, AUCTION));
        var names = people(site)
                .groupByKey(Grouped.with(TEXT, PERSON))
                .<Seen>cogroup((id, person, seen) -> new Seen(person.name(), seen.sells()))
                .cogroup(bySeller, (id, auction, seen) -> new Seen(seen.name(), true))
                .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, LONG_GRACE))
                .aggregate(() -> new Seen("", false), Materialized.with(TEXT, Ports.json(Seen.class)))
                .toStream()
                .filter((cell, seen) -> seen.sells() && !seen.name().isEmpty())
                .mapValues(Seen::name);
        ports.output(names, WindowedSerdes.timeWindowedSerdeFrom(String.class, WINDOW.toMillis()), TEXT);
    }

    @Override
    void expect(Generator site, Tally result) {
        Set<Cell> selling = site.auctions()
                .map(auction -> new Cell(auction.seller(), windowStartMs(auction.timeMs())))
                .collect(Collectors.toSet());
        site.people().forEach(person -> {
            long startMs = windowStartMs(person.timeMs());
            if (selling.contains(new Cell(person.id(), startMs))) {
                result.add(Wire.window(Long.toString(person.id()), startMs), Wire.text(person.name()));
            }
        });
    }
}
