package io.millrace.bench.nexmark;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Json;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.nexmark.Activity.Bid;
import io.millrace.bench.workload.Ports;
import org.apache.kafka.streams.kstream.KStream;

/** Gives each bid with its price in euros. */
final class CurrencyConversion extends Query {
    CurrencyConversion() {
        super("q1");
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
        ports.output(bids(site).mapValues(CurrencyConversion::inEuros), TEXT, BID);
    }

    @Override
    void expect(Generator site, Tally result) {
        site.bids().forEach(bid -> result.add(Wire.text(Long.toString(bid.auction())), Json.write(inEuros(bid))));
    }

    private static Bid inEuros(Bid bid) {
        return new Bid(bid.auction(), bid.bidder(), bid.price() * 908 / 1_000, bid.timeMs(), bid.extra());
    }
}
