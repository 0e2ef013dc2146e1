package io.millrace.bench.nexmark;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.nexmark.Activity.Bid;
import io.millrace.bench.workload.Ports;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;

/** Gives the prices that are bid in one of every 123 auctions. */
final class Selection extends Query {
    Selection() {
        super("q2");
    }

    @Override
    public boolean repartitions() {
        return false;
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    void build(KStream<String, Activity> site, Ports ports) {
        ports.output(bids(site).filter((auction, bid) -> isWatched(bid)).mapValues(Bid::price), TEXT, Serdes.Long());
    }

    @Override
    void expect(Generator site, Tally result) {
        site.bids()
                .filter(Selection::isWatched)
                .forEach(bid -> result.add(Wire.text(Long.toString(bid.auction())), Wire.number(bid.price())));
    }

    private static boolean isWatched(Bid bid) {
        return bid.auction() % 123 == 0;
    }
}
